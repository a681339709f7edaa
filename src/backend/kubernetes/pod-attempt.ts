import type { V1Pod } from "@kubernetes/client-node";
import { Sign } from "../../core/attempts.ts";
import type { Launch } from "../../core/backend.ts";
import type { BackendEvent, Ended } from "../../core/events.ts";
import { diagnoseFailure, readLogTail } from "../error-text.ts";
import type { ClusterJob } from "./cluster-job.ts";
import type { ClusterNews } from "./cluster-news.ts";
import { fateOfIndex } from "./job-status.ts";
import { QUEUE_LABEL } from "./labels.ts";
import { launcherNotes } from "./launcher-notes.ts";
import type { LogSaver } from "./log-saver.ts";
import type { Obstacle } from "./obstacles.ts";
import { type Interference, interferenceWith, podEnding, podStartedAt } from "./pod-endings.ts";
import { secondsOf } from "./quantities.ts";

type Ending = Omit<Ended, "kind" | "attempt" | "at"> & { at?: number };

/** What the attempts of one batch share. */
export interface AttemptDesk {
  readonly news: ClusterNews;
  readonly patienceMs: number;
  report(event: BackendEvent): void;
  /** Whether every pod that existed at that moment has been seen. */
  hasSeenPodsOf(momentMs: number): boolean;
}

interface SeenPod {
  readonly pod: V1Pod;
  readonly isGone: boolean;
  /** Its deletion, if that was seen before its end. */
  readonly deletion: Interference | undefined;
}

/** How long past its grace period a deleted pod may stay before its node is doubted. */
const OVERDUE_MS = 10_000;

/** One attempt: works out what has become of it from its pod and its Job, and reports that. */
export class PodAttempt {
  launch: Launch;
  job: ClusterJob | undefined;
  state: "waiting" | "started" | "unconfirmed" | "ended" = "waiting";
  isForgotten: boolean = false;
  /** The ending that we are bringing about. */
  wish: Ending | undefined;
  /** The sizes that it takes on if it is put into a Job once more. */
  amendment: Pick<Launch, "memoryBytes" | "limitSeconds"> | undefined;
  readonly #desk: AttemptDesk;
  readonly #newLog: () => LogSaver;
  /** There is a second pod only after a suspension. */
  readonly #pods = new Map<string | undefined, SeenPod>();
  readonly #since = new Map<string, number>();
  #log: { uid: string | undefined; saver: LogSaver } | undefined;
  #note: string | undefined;

  constructor(launch: Launch, desk: AttemptDesk, newLog: () => LogSaver) {
    this.launch = launch;
    this.#desk = desk;
    this.#newLog = newLog;
  }

  get pod(): V1Pod | undefined {
    return this.#current()?.pod;
  }

  get node(): string | undefined {
    return this.pod?.spec?.nodeName;
  }

  /** It is still meant to run, and no pod of it has been seen on a node. */
  get isUnplaced(): boolean {
    if (this.state !== "waiting" || this.wish) return false;
    return [...this.#pods.values()].every(({ pod }) => !pod.spec?.nodeName);
  }

  /** A smaller size is not worth a new pod. */
  get hasOutgrownItsPod(): boolean {
    const { memoryBytes, limitSeconds } = this.amendment ?? this.launch;
    return memoryBytes > this.launch.memoryBytes || limitSeconds > this.launch.limitSeconds;
  }

  leaveJob(): void {
    this.job = this.#log = this.#note = undefined;
    this.#pods.clear();
    this.#since.clear();
  }

  see(pod: V1Pod, isGone: boolean): void {
    const { uid, deletionTimestamp } = pod.metadata ?? {};
    const isCutShort = deletionTimestamp !== undefined && !podEnding(pod);
    const deletion =
      this.#pods.get(uid)?.deletion ?? (isCutShort ? interferenceWith(pod) : undefined);
    this.#pods.set(uid, { pod, isGone, deletion });
  }

  giveUp(detail: string): void {
    this.wish ??= { outcome: "failed", signs: Sign.cannotStart, detail };
  }

  /** Reports what is new. Returns false while deleting its pod would lose output. */
  look(): boolean {
    const { job } = this;
    if (!job) {
      if (this.wish) this.#end(this.wish);
      else this.#takeAmendment();
      return true;
    }
    const seen = this.#current();
    if (this.state === "ended") {
      // A finished pod counts against some quotas, and so could hold up its Job's others.
      const isInTheWay = this.isForgotten && this.#desk.news.creationObstacle(job) !== undefined;
      if (seen && !seen.isGone && (isInTheWay || !podEnding(seen.pod))) job.deletePod(seen.pod);
    } else if (!seen) this.#lookWithoutPod(job);
    else return this.#lookAtPod(job, seen);
    return true;
  }

  #current(): SeenPod | undefined {
    const all = [...this.#pods.values()];
    const createdAt = ({ pod }: SeenPod): number => secondsOf(pod.metadata?.creationTimestamp);
    const kept = all.find(({ pod, isGone }) => !isGone && !pod.metadata?.deletionTimestamp);
    return kept ?? all.sort((one, other) => createdAt(one) - createdAt(other)).at(-1);
  }

  #takeAmendment(): void {
    const { amendment } = this;
    if (!amendment) return;
    [this.launch, this.amendment] = [{ ...this.launch, ...amendment }, undefined];
    this.#desk.report({ kind: "amended", attempt: this.launch.attempt, ...amendment });
  }

  #lookWithoutPod(job: ClusterJob): void {
    const ending = this.#endingByJob(job);
    if (!ending) this.#wait(job, this.#desk.news.creationObstacle(job));
    else if (job.madeAtMs === undefined || this.#desk.hasSeenPodsOf(this.#first("settled"))) {
      this.#end(ending);
    }
  }

  #lookAtPod(job: ClusterJob, { pod, isGone, deletion }: SeenPod): boolean {
    const { uid, deletionTimestamp } = pod.metadata ?? {};
    if (!this.#log || this.#log.uid !== uid) this.#log = { uid, saver: this.#newLog() };
    const { saver } = this.#log;
    const startedAt = podStartedAt(pod);
    if (startedAt > 0) this.#start(startedAt);

    const own = podEnding(pod, deletion);
    if (own || isGone || (deletionTimestamp && !pod.spec?.nodeName)) {
      if (pod.spec?.nodeName && !saver.finish(pod, isGone)) return false;
      const ending = this.#endingOf(job, own ?? interferenceWith(pod));
      if (ending) this.#end(this.#explained(ending, pod));
      else this.#wait(job, undefined);
      return true;
    }
    const isGoing = this.wish !== undefined || deletionTimestamp !== undefined;
    const isSafe = !(startedAt > 0) || saver.follow(pod, isGoing);
    if (deletionTimestamp) this.#doubtIfOverdue(pod);
    else if (!this.wish)
      this.#wait(job, startedAt > 0 ? undefined : this.#desk.news.podObstacle(pod));
    // A node that does not answer must not keep a stop waiting for its log.
    const mayGo = isSafe || this.#msSince("saving") > OVERDUE_MS;
    if (this.wish && mayGo && !job.isUnwanted) job.deletePod(pod);
    return mayGo;
  }

  /** A plain deletion may be ours, a person's, or the Job's own. Only the Job can say which. */
  #endingOf(job: ClusterJob, seen: Ending | undefined): Ending | undefined {
    if (!seen) return this.#endingByJob(job);
    if (seen.outcome !== "cancelled") return seen;
    if (this.wish) return { ...seen, detail: undefined, ...this.wish };
    const byJob = this.#endingByJob(job);
    if (byJob?.outcome === "lost" || byJob?.outcome === "completed") return seen;
    if (byJob) return { ...seen, ...byJob };
    const isQueued = job.object?.metadata?.labels?.[QUEUE_LABEL] !== undefined;
    if (!isQueued || !job.object?.spec?.suspend || this.state === "waiting") return undefined;
    return { ...seen, outcome: "preempted", detail: "its queue took its place back" };
  }

  #endingByJob(job: ClusterJob): Ending | undefined {
    const fate = fateOfIndex(job.object, job.attempts.indexOf(this));
    if (fate === "completed") return { outcome: fate, exitCode: 0 };
    if (fate === "timeout") return { outcome: fate, detail: "its Job reached a deadline" };
    if (fate === undefined && job.goneAtMs === undefined) return undefined;
    if (this.wish) return this.wish;
    return fate === "failed"
      ? { outcome: "lost", detail: "its pod was removed before its end was seen" }
      : { outcome: "cancelled", detail: "someone deleted its Job" };
  }

  #explained(ending: Ending, pod: V1Pod): Ending {
    const { launch } = this;
    const name = pod.spec?.containers[0].name;
    const main = pod.status?.containerStatuses?.find((status) => status.name === name);
    const {
      peakMemoryBytes = 0,
      cpuSeconds,
      wasWarned,
    } = launcherNotes(main?.state?.terminated?.message);
    const floorBytes = ending.outcome === "out-of-memory" ? launch.memoryBytes : 0;
    const used = {
      peakMemoryBytes: Math.max(peakMemoryBytes, floorBytes) || undefined,
      cpuSeconds,
    };
    if (ending.outcome !== "failed" || ending.detail) return { ...ending, ...used };
    const diagnosis = diagnoseFailure(readLogTail(launch.logPath), launch.command.env, wasWarned);
    return { ...ending, ...used, ...diagnosis };
  }

  /** Only its node can say that a pod has stopped, and a node that is cut off says nothing. */
  #doubtIfOverdue(pod: V1Pod): void {
    const graceMs = (pod.metadata?.deletionGracePeriodSeconds ?? 0) * 1000;
    const isOverdue = this.#msSince(`deleted ${pod.metadata?.uid}`) > graceMs + OVERDUE_MS;
    if (!isOverdue || this.state === "unconfirmed") return;
    const { outcome = "node-failure" } = this.wish ?? interferenceWith(pod) ?? {};
    const detail = `its node ${this.node} does not answer, so its pod may still be running`;
    this.#end({ outcome, signs: Sign.unconfirmed, detail });
  }

  #wait(job: ClusterJob, obstacle: Obstacle | undefined): void {
    const suspension = job.object?.spec?.suspend ? "its Job is suspended" : undefined;
    const detail = suspension ?? job.refusal ?? obstacle?.words;
    const backendId = `${job.record.name}-${job.attempts.indexOf(this)}`;
    if (this.#note !== (detail ?? "")) {
      this.#note = detail ?? "";
      this.#desk.report({ kind: "noted", attempt: this.launch.attempt, backendId, detail });
    }
    if (!obstacle || suspension || obstacle.patience === Infinity) this.#since.delete("stuck");
    else if (this.#msSince("stuck") >= obstacle.patience * this.#desk.patienceMs) {
      if (obstacle.isOfNode) this.wish ??= { outcome: "node-failure", detail };
      else this.giveUp(obstacle.words);
    }
  }

  #start(at: number): void {
    if (this.state !== "waiting") return;
    this.state = "started";
    const nodes = this.node === undefined ? undefined : [this.node];
    this.#desk.report({ kind: "started", attempt: this.launch.attempt, at, nodes });
  }

  #end(ending: Ending): void {
    const { outcome, signs = 0 } = ending;
    const at = ending.at || Date.now() / 1000;
    // A start names the node, which has to answer for what went wrong before the command began.
    const mayNotHaveRun = /^(stopped|cancelled|preempted)$/.test(outcome);
    if (!mayNotHaveRun && !(signs & Sign.cannotStart)) this.#start(at);
    this.state = signs & Sign.unconfirmed ? "unconfirmed" : "ended";
    this.#log?.saver.breakOff();
    this.#desk.report({ ...ending, kind: "ended", attempt: this.launch.attempt, at });
  }

  /** When something was first found to be so. The cluster's clock is not ours. */
  #first(what: string): number {
    if (!this.#since.has(what)) this.#since.set(what, performance.now());
    return this.#since.get(what) ?? 0;
  }

  #msSince(what: string): number {
    const firstMs = this.#first(what);
    return performance.now() - firstMs;
  }
}

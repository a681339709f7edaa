import { setTimeout as sleep } from "node:timers/promises";
import type { V1Job, V1Pod } from "@kubernetes/client-node";
import { ClusterJob, deleteJob, type JobDesk } from "./cluster-job.ts";
import { groupIntoJobs } from "./grouping.ts";
import type { JobRecord } from "./job-records.ts";
import { BATCH_LABEL, INDEX_ANNOTATION, JOB_LABEL } from "./labels.ts";
import { type Manifests, newJobName } from "./manifests.ts";
import type { PodAttempt } from "./pod-attempt.ts";
import { Withdrawals } from "./withdrawals.ts";

/** Attempts that are released within this time of the last Job share the next. */
const SUBMIT_GAP_MS = 1000;
const CLEAR_UP_MS = 20_000;

/** A batch's Jobs, and the attempts that are not yet in one. */
export class JobSet {
  avoided: readonly string[] = [];
  readonly #desk: JobDesk;
  readonly #manifests: Manifests;
  readonly #withdrawals: Withdrawals;
  readonly #jobs = new Map<string, ClusterJob>();
  /** Jobs that we deleted without ever hearing that they were made. One may yet turn up. */
  readonly #disowned = new Set<string>();
  #loose: PodAttempt[] = [];
  #submittedAtMs = -Infinity;

  constructor(desk: Omit<JobDesk, "manifestOf">, manifests: Manifests) {
    this.#desk = { ...desk, manifestOf: (job) => this.#manifestOf(job) };
    this.#manifests = manifests;
    this.#withdrawals = new Withdrawals(desk.api);
  }

  /** Puts attempts back into the Jobs that an earlier run wrote down for them. */
  restore(attempts: readonly PodAttempt[]): void {
    const byToken = new Map(attempts.map((attempt) => [attempt.launch.token, attempt]));
    for (const record of this.#desk.records.all()) {
      this.#open(
        record,
        record.tokens.map((token) => byToken.get(token)),
      );
    }
    this.#loose = attempts.filter(({ job }) => !job);
  }

  add(attempt: PodAttempt): void {
    this.#loose.push(attempt);
  }

  seeJob(object: V1Job, isGone: boolean): void {
    const { name = "" } = object.metadata ?? {};
    this.#jobs.get(name)?.see(object, isGone);
    if (!isGone && this.#disowned.has(name)) deleteJob(this.#desk.api, name).catch(() => {});
  }

  seePod(pod: V1Pod, isGone: boolean): void {
    const { labels, annotations } = pod.metadata ?? {};
    const job = this.#jobs.get(labels?.[JOB_LABEL] ?? "");
    const attempt = job?.attempts[Number(annotations?.[INDEX_ANNOTATION])];
    if (attempt) attempt.see(pod, isGone);
    else if (!isGone && pod.status?.phase === "Pending") job?.deletePod(pod);
  }

  /** One round: reports what is new of each attempt, and makes and removes Jobs. */
  advance(hasSeenJobsOf: (momentMs: number) => boolean): void {
    for (const job of this.#jobs.values()) {
      for (const attempt of this.#withdrawals.advance(job, this.avoided)) {
        attempt.leaveJob();
        this.add(attempt);
      }
    }
    for (const attempt of this.#loose) attempt.look();
    this.#loose = this.#loose.filter(({ state }) => state !== "ended");
    if (this.#loose.length > 0 && performance.now() - this.#submittedAtMs >= SUBMIT_GAP_MS) {
      this.#submit();
    }
    for (const job of this.#jobs.values()) {
      const { object, madeAtMs, goneAtMs } = job;
      if (!object && madeAtMs !== undefined && goneAtMs === undefined && hasSeenJobsOf(madeAtMs)) {
        job.goneAtMs = performance.now();
      }
      const areSafe = job.attempts.map((attempt) => attempt?.look() ?? true);
      job.advance(areSafe.every(Boolean));
      if (job.goneAtMs !== undefined && job.isSpent) this.#drop(job);
    }
  }

  /** Removes the Jobs that are done with. Returns whether the cluster let us, in good time. */
  async clearUp(batchToken: string): Promise<boolean> {
    const { api } = this.#desk;
    const clear = async (): Promise<boolean> => {
      const spent = [...this.#jobs.values()].filter((job) => job.isSpent);
      await Promise.all(spent.map(({ record }) => deleteJob(api, record.name)));
      for (const job of spent) this.#drop(job);
      if (this.#jobs.size > 0) return true;
      // The garbage collector would do it too, but some seconds after the user has looked.
      const query = { labelSelector: `${BATCH_LABEL}=${batchToken}` };
      (await api.open({ method: "DELETE", path: api.pathOf("pods"), query })).resume();
      return true;
    };
    const timeUp = sleep(CLEAR_UP_MS, false, { signal: api.closed });
    return Promise.race([clear(), timeUp]).catch(() => false);
  }

  #submit(): void {
    this.#submittedAtMs = performance.now();
    const { context, server, namespace } = this.#desk.api.connection;
    const copies = this.#liveByKey();
    const groups = groupIntoJobs(this.#loose, ({ launch }) =>
      copies.get(launch.key)?.length === 1 ? this.#manifests.shapeOf(launch) : launch.token,
    );
    this.#loose = [];
    for (const group of groups) {
      const tokens = group.map(({ launch }) => launch.token);
      const record = {
        name: newJobName(group[0].launch),
        place: { context, server, namespace },
        tokens,
        avoided: this.avoided,
      };
      this.#desk.records.write(record);
      this.#open(record, group);
    }
  }

  #open(record: JobRecord, attempts: readonly (PodAttempt | undefined)[]): void {
    const job = new ClusterJob(record, this.#desk);
    job.attempts.push(...attempts);
    for (const attempt of attempts) if (attempt) attempt.job = job;
    this.#jobs.set(record.name, job);
  }

  #drop({ record, madeAtMs }: ClusterJob): void {
    this.#desk.records.remove(record);
    this.#jobs.delete(record.name);
    if (madeAtMs === undefined) this.#disowned.add(record.name);
  }

  #manifestOf({ record, attempts }: ClusterJob): V1Job {
    const launches = attempts.map((attempt) => (attempt?.wish ? undefined : attempt?.launch));
    const { key = "", shunnedNodes = [] } = launches.find(Boolean) ?? {};
    const copies = attempts.length === 1 ? (this.#liveByKey().get(key) ?? []) : [];
    const shunned = [...shunnedNodes, ...copies.flatMap(({ node }) => node ?? [])];
    const where = { avoided: this.avoided, shunned, isCopy: copies.length > 1 };
    return this.#manifests.jobOf(record.name, launches, where);
  }

  #liveByKey(): Map<string, PodAttempt[]> {
    const byKey = new Map<string, PodAttempt[]>();
    for (const attempt of [...this.#jobs.values()]
      .flatMap((job) => job.attempts)
      .concat(this.#loose)) {
      if (!attempt || attempt.state === "ended") continue;
      byKey.set(attempt.launch.key, [...(byKey.get(attempt.launch.key) ?? []), attempt]);
    }
    return byKey;
  }
}

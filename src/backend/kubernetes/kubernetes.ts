import type { CoreV1Event, V1Job, V1Pod } from "@kubernetes/client-node";
import type { Abilities, Backend, BackendSettings, Launch, Order } from "../../core/backend.ts";
import { SurroundingsError } from "../../core/errors.ts";
import type { BackendEvent } from "../../core/events.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import type { AttemptId } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { stoppingFault } from "../faults.ts";
import { checkAccess } from "./access.ts";
import { Api } from "./api.ts";
import { ClusterNews, EVENT_SELECTOR } from "./cluster-news.ts";
import { chooseConnection } from "./connection.ts";
import { Contact } from "./contact.ts";
import { fitToCluster } from "./fit.ts";
import { JobRecords } from "./job-records.ts";
import { JobSet } from "./job-set.ts";
import { BATCH_LABEL } from "./labels.ts";
import { type LogDesk, LogSaver } from "./log-saver.ts";
import { Manifests } from "./manifests.ts";
import { Mirror } from "./mirror.ts";
import type { KubernetesOptions } from "./options.ts";
import { type AttemptDesk, PodAttempt } from "./pod-attempt.ts";
import { PodLog } from "./pod-log.ts";
import { Window } from "./window.ts";

const DEFAULT_MAX_PODS = 1000;
const DEFAULT_PATIENCE_SECONDS = 60;
/** News that comes close together shares one round. */
const GATHER_MS = 50;
const IDLE_MS = 500;

const seconds = (): number => performance.now() / 1000;

/** Runs attempts as the pods of Indexed Jobs. It says where, before it asks the cluster anything. */
export async function openKubernetes(
  settings: BackendSettings,
  options: KubernetesOptions = {},
): Promise<Backend> {
  const records = new JobRecords(settings.folder);
  const api = new Api(chooseConnection(options, records.all()[0]?.place));
  const { context, server, namespace } = api.connection;
  settings.say(`Using the context "${context}" (${server}) and the namespace "${namespace}".`);
  const news = new ClusterNews(api, settings.batchToken);
  try {
    await Promise.all([checkAccess(api), news.refreshNodes()]);
  } catch (error) {
    api.close();
    throw error;
  }
  return new KubernetesBackend(settings, options, { api, records, news });
}

class KubernetesBackend implements Backend {
  readonly abilities: Abilities = new Set(["amend", "avoid"]);
  readonly nodes: readonly NodeSpec[];
  readonly #settings: BackendSettings;
  readonly #maxPods: number;
  readonly #api: Api;
  readonly #records: JobRecords;
  readonly #manifests: Manifests;
  readonly #jobs: JobSet;
  readonly #mirrors: [Mirror<V1Job>, Mirror<V1Pod>, Mirror<CoreV1Event>];
  readonly #attemptDesk: AttemptDesk;
  readonly #logDesk: LogDesk;
  readonly #attempts = new Map<AttemptId, PodAttempt>();
  #window: Window | undefined;
  #windowSize = 0;
  #timer: NodeJS.Timeout | undefined;
  #roundAtMs = Infinity;
  #isFollowing = false;

  constructor(
    settings: BackendSettings,
    options: KubernetesOptions,
    { api, records, news }: { api: Api; records: JobRecords; news: ClusterNews },
  ) {
    this.#settings = settings;
    this.#maxPods = options.maxPods ?? DEFAULT_MAX_PODS;
    this.#api = api;
    this.#records = records;
    this.#manifests = new Manifests(options, settings.batchToken);
    // Their sizes set no ceiling, since an autoscaler may add larger ones.
    const uncounted = { cpus: Infinity, memoryBytes: Infinity, gpus: Infinity };
    this.nodes = news.nodes.map(({ metadata }) => ({ name: metadata?.name ?? "", ...uncounted }));

    const wake = (): void => this.#wake(GATHER_MS);
    const fail = (error: Error): void => this.#fail(error);
    const jobs = new JobSet({ api, records, wake, fail }, this.#manifests);
    this.#jobs = jobs;
    const contact = new Contact(settings);
    const listen = <Item>(see: (item: Item, isGone: boolean) => void) => ({
      see(item: Item, isGone: boolean): void {
        see(item, isGone);
        wake();
      },
      reached: (failure?: Error): void => contact.note(failure),
    });
    const ours = { labelSelector: `${BATCH_LABEL}=${settings.batchToken}` };
    this.#mirrors = [
      new Mirror(api, "jobs", ours, listen(jobs.seeJob.bind(jobs))),
      new Mirror(api, "pods", ours, listen(jobs.seePod.bind(jobs))),
      new Mirror(api, "events", { fieldSelector: EVENT_SELECTOR }, listen(news.see.bind(news))),
    ];
    this.#logDesk = { followedCount: 0, wake, fail };
    this.#attemptDesk = {
      news,
      patienceMs: (options.startPatienceSeconds ?? DEFAULT_PATIENCE_SECONDS) * 1000,
      report: (event) => this.#report(event),
      hasSeenPodsOf: (momentMs) => this.#mirrors[1].hasListedSince(momentMs),
    };
  }

  fit(jobs: readonly JobSpec[]): Promise<readonly JobSpec[]> {
    return fitToCluster(jobs, this.#settings.batchToken, this.#manifests, this.#api);
  }

  async reconcile(launches: readonly Launch[]): Promise<void> {
    this.#jobs.restore(launches.map((launch) => this.#admit(launch)));
    await Promise.all(this.#mirrors.map((mirror) => mirror.start())).catch((error: Error) => {
      throw new SurroundingsError(
        `The batch's Jobs cannot be listed (${error.message}). Run again.`,
      );
    });
    this.#window = new Window(this.#maxPods, seconds());
    this.#resizeWindow();
    this.#isFollowing = true;
    // Not at once: the stops that still stand come first, and change what a deleted pod means.
    this.#wake(GATHER_MS);
  }

  carryOut(orders: readonly Order[]): void {
    for (const order of orders) this.#take(order);
    this.#wake(GATHER_MS);
  }

  forget(ids: readonly AttemptId[]): void {
    for (const id of ids) {
      const attempt = this.#attempts.get(id);
      if (attempt?.state !== "ended") continue;
      attempt.isForgotten = true;
      this.#attempts.delete(id);
    }
    this.#wake(GATHER_MS);
  }

  async close(): Promise<void> {
    const wasFollowing = this.#isFollowing;
    this.#isFollowing = false;
    clearTimeout(this.#timer);
    if (wasFollowing && !(await this.#jobs.clearUp(this.#settings.batchToken))) {
      this.#settings.say("Finished Jobs could not be removed. The next run will remove them.");
    }
    this.#api.close();
  }

  #take(order: Order): void {
    const attempt = "attempt" in order ? this.#attempts.get(order.attempt) : undefined;
    if (order.kind === "start") {
      this.#jobs.add(this.#admit(order.launch));
    } else if (order.kind === "avoid") {
      this.#jobs.avoided = order.nodes;
    } else if (order.kind === "amend" && attempt) {
      attempt.amendment = { memoryBytes: order.memoryBytes, limitSeconds: order.limitSeconds };
    } else if (order.kind === "stop" && attempt && attempt.state !== "ended") {
      attempt.wish = { outcome: "stopped" };
    }
  }

  #admit(launch: Launch): PodAttempt {
    const cursorPath = this.#records.cursorPath(launch.token);
    const newLog = (): LogSaver =>
      new LogSaver(new PodLog(this.#api, launch.logPath, cursorPath), this.#logDesk);
    const attempt = new PodAttempt(launch, this.#attemptDesk, newLog);
    this.#attempts.set(launch.attempt, attempt);
    return attempt;
  }

  #wake(afterMs: number): void {
    const atMs = performance.now() + afterMs;
    if (!this.#isFollowing || atMs >= this.#roundAtMs) return;
    clearTimeout(this.#timer);
    this.#roundAtMs = atMs;
    this.#timer = setTimeout(() => this.#round(), afterMs);
  }

  #round(): void {
    this.#roundAtMs = Infinity;
    try {
      this.#jobs.advance((momentMs) => this.#mirrors[0].hasListedSince(momentMs));
      this.#resizeWindow();
      this.#wake(IDLE_MS);
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  #live(): PodAttempt[] {
    return [...this.#attempts.values()].filter(
      ({ state }) => state === "waiting" || state === "started",
    );
  }

  #resizeWindow(): void {
    const live = this.#live();
    const placed = live.filter(({ node }) => node !== undefined).length;
    const attempts = this.#window?.size(placed, live.length - placed, seconds()) ?? 0;
    if (attempts !== this.#windowSize) this.#settings.report({ kind: "windowChanged", attempts });
    this.#windowSize = attempts;
  }

  #report(event: BackendEvent): void {
    if (event.kind === "ended")
      this.#window?.ended(event.outcome, this.#live().length + 1, seconds());
    this.#settings.report(event);
  }

  #fail(error: Error): void {
    this.#settings.fail(stoppingFault(error, this.#settings.folder));
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Abilities, Backend, BackendSettings, Launch, Order } from "../../core/backend.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import type { AttemptId } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { stoppingFault } from "../faults.ts";
import { SlowStart } from "../slow-start.ts";
import { Allowance } from "./allowance.ts";
import { Changes, resize } from "./changes.ts";
import type { Environment } from "./commands.ts";
import { jobEnvironment } from "./environment.ts";
import { fitToSite } from "./fit.ts";
import { Follower } from "./follower.ts";
import { Pace } from "./pace.ts";
import { checkWithSlurm, kindsOf } from "./preflight.ts";
import { Records, type Submission } from "./records.ts";
import type { SlurmOptions } from "./settings.ts";
import { readSite, type Site } from "./site.ts";
import { Submitter } from "./submitter.ts";
import { type Context, now, reportEnd, type Task, Tasks } from "./tasks.ts";

export type { SlurmOptions } from "./settings.ts";

const DEFAULT_MAX_QUEUED = 1000;
/** A crash of Slurm's controller can hand out a job id twice, so none older than this is acted on. */
const FRESH_SECONDS = 10;

/** Runs attempts through Slurm's commands, as an ordinary user. `env` is what the jobs get. */
export async function openSlurm(
  settings: BackendSettings,
  options: SlurmOptions = {},
  env: Environment = process.env,
): Promise<Backend> {
  const passedOn = jobEnvironment(env);
  return new SlurmBackend(settings, options, passedOn, await readSite(passedOn, settings.say));
}

class SlurmBackend implements Backend {
  readonly abilities: Abilities = new Set(["amend", "avoid"]);
  readonly nodes: readonly NodeSpec[];
  readonly #options: SlurmOptions;
  readonly #context: Context;
  readonly #follower: Follower;
  readonly #changes: Changes;
  readonly #submitter: Submitter;
  readonly #closing = new AbortController();
  /** Orders wait here, so that nothing changes under a call that is on its way. */
  readonly #orders: Order[] = [];
  readonly #forgotten: AttemptId[] = [];
  #avoided: readonly string[] = [];
  #window = 0;
  /** Ends the pause between two rounds, so that no order waits it out. */
  #rest = new AbortController();
  #loop: Promise<void> | undefined;

  constructor(settings: BackendSettings, options: SlurmOptions, env: Environment, site: Site) {
    const mentioned = new Set<string>();
    this.nodes = site.nodes;
    this.#options = options;
    this.#context = {
      settings,
      env,
      signal: this.#closing.signal,
      site,
      records: new Records(settings.folder),
      tasks: new Tasks(),
      pace: new Pace(now()),
      allowance: new Allowance(),
      slowStart: new SlowStart(now()),
      mention: (message) => {
        if (!mentioned.has(message)) settings.say(message);
        mentioned.add(message);
      },
    };
    this.#follower = new Follower(this.#context);
    this.#changes = new Changes(this.#context);
    this.#submitter = new Submitter(this.#context);
  }

  async fit(jobs: readonly JobSpec[]): Promise<readonly JobSpec[]> {
    const { site, env, mention } = this.#context;
    const fitted = fitToSite(jobs, site, this.#options, env);
    await checkWithSlurm(kindsOf(fitted), env);
    if (jobs.some((job) => job.command.image !== undefined)) {
      mention('Jobs run directly on the nodes: "image" is for --on kubernetes.');
    }
    return fitted;
  }

  async reconcile(launches: readonly Launch[]): Promise<void> {
    const { tasks, records, site, settings } = this.#context;
    for (const launch of launches) tasks.add(launch, site);
    for (const submission of records.submissions()) tasks.addChunk(submission);
    this.#reportWindow();
    this.#loop = this.#run().catch((error: Error) =>
      settings.fail("syscall" in error ? stoppingFault(error, records.folder) : error),
    );
  }

  carryOut(orders: readonly Order[]): void {
    for (const order of orders) this.#orders.push(order);
    this.#rest.abort();
  }

  forget(attempts: readonly AttemptId[]): void {
    for (const attempt of attempts) this.#forgotten.push(attempt);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#rest.abort();
    await this.#loop;
    await this.#tidy();
  }

  async #run(): Promise<void> {
    const { pace, tasks, signal } = this.#context;
    // The orders that stand from an earlier controller come before any verdict.
    await sleep(0);
    while (!signal.aborted) {
      this.#rest = new AbortController();
      for (const order of this.#orders.splice(0)) this.#take(order);
      this.#follower.glance();
      if (tasks.open.size > 0 && pace.isQueryDue(now())) await this.#follower.query();
      if (pace.mayAct(now())) await this.#act();
      this.#reportWindow();
      await this.#tidy();
      const restMs = pace.glanceSeconds(now()) * 1000;
      await sleep(restMs, undefined, { signal: this.#rest.signal }).catch(() => {});
    }
  }

  #take(order: Order): void {
    const context = this.#context;
    const task = "attempt" in order ? context.tasks.ofAttempt(order.attempt) : undefined;
    if (order.kind === "start") {
      context.tasks.add(order.launch, context.site);
    } else if (order.kind === "avoid") {
      this.#avoided = order.nodes;
    } else if (order.kind === "amend" && task && !task.end) {
      const sizes = { memoryBytes: order.memoryBytes, limitSeconds: order.limitSeconds };
      if (task.chunk) task.amendment = { sizes, isSent: false };
      else resize(context, task, sizes);
    } else if (order.kind === "stop" && task && !task.end) {
      this.#stop(task);
    } else {
      return;
    }
    this.#wantsToAct();
  }

  #stop(task: Task): void {
    const claim = this.#context.records.revoke(task.launch.token, { outcome: "stopped" });
    task.isStopping = true;
    if (!task.chunk) reportEnd(this.#context, task, { at: now(), outcome: "stopped" });
    else if (!claim.exit) task.withdrawal ??= "due";
  }

  #isFresh(): boolean {
    return now() - this.#follower.answeredAt < FRESH_SECONDS;
  }

  #wantsToAct(): void {
    if (this.#follower.answeredAt > 0 && !this.#isFresh())
      this.#context.pace.hear("pressing", now());
  }

  async #act(): Promise<void> {
    if (!this.#isFresh() || this.#context.signal.aborted) return;
    const hasChanged = await this.#changes.make(this.#avoided);
    const hasSubmitted = await this.#submitter.submit(this.#avoided);
    if (hasChanged || hasSubmitted) this.#context.pace.acted(now());
  }

  /** What runs, and as many more as may wait. */
  #reportWindow(): void {
    const { tasks, slowStart, allowance, settings } = this.#context;
    const open = [...tasks.open];
    const started = open.filter((task) => task.start).length;
    const rules = new Set(open.map((task) => task.rules));
    const room = [...rules].reduce((sum, one) => sum + allowance.capacity(one, now()), 0);
    const attempts = Math.min(
      slowStart.size(open.length, now()),
      started + (this.#options.maxQueued ?? DEFAULT_MAX_QUEUED),
      // Twice the site's limit, so that the next jobs are at hand when there is room.
      2 * room || Infinity,
    );
    if (attempts !== this.#window) settings.report({ kind: "windowChanged", attempts });
    this.#window = attempts;
  }

  /** Removes the files of attempts whose ends the journal has. */
  async #tidy(): Promise<void> {
    const { tasks, records } = this.#context;
    const done = this.#forgotten.splice(0).flatMap((attempt) => tasks.ofAttempt(attempt) ?? []);
    for (const task of done) tasks.remove(task);
    const remove = async (
      submission: Submission | undefined,
      index: number,
      token: string,
    ): Promise<void> => {
      if (submission) await records.removeTask(submission, index);
      await records.removeClaim(token);
    };
    await Promise.all(
      done.map((task) => remove(task.chunk?.submission, task.index, task.launch.token)),
    );
    for (const { submission, tasks: left } of [...tasks.chunks.values()]) {
      if (left.size > 0) continue;
      tasks.chunks.delete(submission.name);
      await records.removeSubmission(submission);
    }
  }
}

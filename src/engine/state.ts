import { AttemptState, AttemptTable } from "../core/attempts.ts";
import type { Abilities } from "../core/backend.ts";
import { widened } from "../core/columns.ts";
import type { Slice } from "../core/decisions.ts";
import type { Dictionary } from "../core/dictionary.ts";
import { Heap } from "../core/heap.ts";
import { type AttemptId, JOB_STATES, type JobId, JobState, JobTable, NONE } from "../core/jobs.ts";
import type { View } from "../core/policies.ts";
import { Audience } from "./audience.ts";
import type { Budget } from "./budget.ts";
import { ClusterState } from "./cluster.ts";
import { Gates, Standing } from "./gates.ts";

/** Why the engine itself wants an attempt ended. */
export type Recall = "cancelled" | "interrupted" | "superseded" | "outrun";

/** The engine's tables, and the moves between states that events and decisions share. */
export class State implements View {
  now: number = -Infinity;
  abilities: Abilities;
  isPaused: boolean = false;
  window: number = Infinity;
  forgetsPlacements: boolean = false;
  budget: Budget | undefined;
  readonly jobs: JobTable;
  readonly attempts: AttemptTable;
  readonly cluster: ClusterState;
  readonly labels: Dictionary;
  readonly gates: Gates = new Gates();
  readonly audience: Audience = new Audience();
  readonly stateCounts: Int32Array = new Int32Array(JOB_STATES.length);
  readonly liveAttempts: AttemptId[] = [];
  /** Live attempts that hold no resources: from the decision to suspend until the one to resume. */
  readonly vacant: Set<AttemptId> = new Set();

  /** What keeps jobs from the queue, besides their dependencies. */
  readonly holds: Set<JobId> = new Set();
  readonly notBefore: Map<JobId, number> = new Map();
  readonly unconfirmed: Map<JobId, AttemptId> = new Map();
  readonly deferrals: Heap = new Heap();
  /** Completed jobs whose results are in doubt. */
  readonly flagged: Set<JobId> = new Set();
  /** Work for the next round: jobs without a verdict, each with the attempt to judge or NONE. */
  readonly undecided: Map<JobId, AttemptId> = new Map();
  readonly recalls: Map<AttemptId, Recall> = new Map();

  #livePositions: Int32Array;

  constructor(abilities: Abilities, labels: Dictionary, expectedJobs: number) {
    this.abilities = abilities;
    this.labels = labels;
    this.jobs = new JobTable(expectedJobs);
    this.attempts = new AttemptTable(expectedJobs);
    this.cluster = new ClusterState(this.jobs, this.attempts, labels);
    this.#livePositions = new Int32Array(this.attempts.state.length);
  }

  label(code: number): string {
    return this.labels.label(code);
  }

  gatesOf(job: JobId): readonly number[] {
    return this.gates.gatesOf(job);
  }

  jobsBehind(gate: number): readonly JobId[] {
    return this.gates.behind(gate);
  }

  standingOf(job: JobId): number {
    const state = this.jobs.state[job];
    if (state === JobState.completed)
      return this.flagged.has(job) ? Standing.doubted : Standing.done;
    return state > JobState.completed ? Standing.broken : Standing.pending;
  }

  setState(job: JobId, state: number): void {
    const before = this.jobs.state[job];
    if (before === state) return;
    const standing = this.gates.isEmpty ? Standing.done : this.standingOf(job);
    this.jobs.state[job] = state;
    this.stateCounts[before]--;
    this.stateCounts[state]++;
    if (before === JobState.waiting) this.audience.dequeued(job);
    else if (before === JobState.undecided) this.undecided.delete(job);
    if (state === JobState.waiting) this.audience.queued(job);
    if (!this.gates.isEmpty) this.gates.move(job, standing, this.standingOf(job));
  }

  setFlagged(job: JobId, isFlagged: boolean): void {
    const standing = this.standingOf(job);
    if (isFlagged) this.flagged.add(job);
    else this.flagged.delete(job);
    this.gates.move(job, standing, this.standingOf(job));
  }

  awaitVerdict(job: JobId, attempt: AttemptId): void {
    this.setState(job, JobState.undecided);
    this.undecided.set(job, attempt);
  }

  /** Puts a job that is to run into the queue, or into the state that says why not yet. */
  admit(job: JobId): void {
    const state = this.#obstacleTo(job);
    const { cpus, memoryBytes } = this.jobs;
    if (state !== JobState.waiting || this.cluster.couldHold(job, cpus[job], memoryBytes[job])) {
      this.setState(job, state);
    } else {
      this.awaitVerdict(job, NONE);
    }
  }

  /** The same, for a job that may have moved on: one that runs or has ended is left alone. */
  readmit(job: JobId): void {
    const state = this.jobs.state[job];
    const isToRun =
      state <= JobState.deferred || state === JobState.held || state === JobState.skipped;
    if (isToRun) this.admit(job);
  }

  /** Lets each change reach the jobs that depend on it, and so on down the chain. */
  settleDependants(): void {
    const { stirred } = this.gates;
    if (stirred.length === 0) return;
    for (const job of stirred) this.readmit(job);
    stirred.length = 0;
  }

  /** Opens an attempt at the job's present size. */
  release(job: JobId, placement: readonly Slice[], packedMemoryBytes: number): AttemptId {
    const { jobs, attempts } = this;
    const attempt = attempts.add();
    attempts.job[attempt] = job;
    attempts.previous[attempt] = jobs.lastAttempt[job];
    attempts.start[attempt] = this.now;
    attempts.cpus[attempt] = jobs.cpus[job];
    attempts.limitSeconds[attempt] = jobs.limitSeconds[job];
    if (jobs.gpus[job] > 0) attempts.gpus[attempt] = jobs.gpus[job];
    if (jobs.memoryBytes[job] > 0) attempts.memoryBytes[attempt] = jobs.memoryBytes[job];
    if (packedMemoryBytes > 0) attempts.packedMemoryBytes[attempt] = packedMemoryBytes;
    if (jobs.liveCount[job]++ > 0) attempts.isCopy[attempt] = 1;
    jobs.lastAttempt[job] = attempt;
    jobs.attemptCount[job]++;
    jobs.tries[job]++;
    if (attempt === this.#livePositions.length) {
      this.#livePositions = widened(this.#livePositions, attempt * 2);
    }
    this.#livePositions[attempt] = this.liveAttempts.push(attempt) - 1;
    this.budget?.released(job, attempt);
    this.cluster.assign(attempt, placement);
    this.setState(job, JobState.active);
    this.cluster.count(attempt, 1);
    this.audience.occupied(attempt);
    return attempt;
  }

  /** Takes a suspended attempt's resources again, unless that has been done. */
  occupy(attempt: AttemptId): void {
    if (!this.vacant.delete(attempt)) return;
    this.cluster.count(attempt, 1);
    this.audience.occupied(attempt);
  }

  /** Gives an attempt's resources back, unless that has been done. */
  vacate(attempt: AttemptId): void {
    const hasEnded = this.attempts.state[attempt] === AttemptState.ended;
    if (this.vacant.size > 0 && this.vacant.has(attempt)) {
      if (hasEnded) this.vacant.delete(attempt);
      return;
    }
    if (!hasEnded) this.vacant.add(attempt);
    this.cluster.count(attempt, -1);
    this.audience.vacated(attempt);
  }

  dropFromLive(attempt: AttemptId): void {
    const position = this.#livePositions[attempt];
    const moved = this.liveAttempts.pop() as AttemptId;
    if (moved !== attempt) {
      this.liveAttempts[position] = moved;
      this.#livePositions[moved] = position;
    }
    this.jobs.liveCount[this.attempts.job[attempt]]--;
  }

  /** Marks a job's live attempts, for the next round of decisions to stop. */
  recall(job: JobId, why: Recall): void {
    const { attempts } = this;
    let attempt = this.jobs.lastAttempt[job];
    for (let left = this.jobs.liveCount[job]; left > 0; attempt = attempts.previous[attempt]) {
      if (attempts.state[attempt] === AttemptState.ended) continue;
      left--;
      if (this.recalls.get(attempt) !== "superseded") this.recalls.set(attempt, why);
    }
  }

  #obstacleTo(job: JobId): number {
    const standing = this.gates.isEmpty ? Standing.done : this.gates.standingBefore(job);
    if (standing === Standing.broken) return JobState.skipped;
    if (standing === Standing.doubted) return JobState.held;
    if (this.holds.size > 0 && this.holds.has(job)) return JobState.held;
    if (this.unconfirmed.size > 0 && this.unconfirmed.has(job)) return JobState.held;
    if (standing === Standing.pending) return JobState.blocked;
    return this.notBefore.size > 0 && this.notBefore.has(job)
      ? JobState.deferred
      : JobState.waiting;
  }
}

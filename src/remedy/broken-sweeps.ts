import type { Proposal } from "../core/decisions.ts";
import { NO_LABEL } from "../core/dictionary.ts";
import { type AttemptId, type JobId, JobState, NONE, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Plan, Remedy, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { isIdle, queuedAttempt } from "./attempts.ts";
import type { Families, FamilyId } from "./families.ts";
import { limitThatKilled } from "./sizes.ts";

export const BROKEN_SWEEP: string = "broken-sweep";

/** So many jobs must fail alike, with none completing, before so many more are picked to confirm it. */
const FAILURES_TO_SUSPECT = 10;
const SPREAD = 18;

const SWEEP_WORKS = reason("sweep-works", "a job of its sweep has completed");

interface Sweep {
  hasCompleted: boolean;
  /** The latest failure, and how many jobs in a row have failed like it. */
  example: AttemptId;
  alikeCount: number;
  readonly held: Set<JobId>;
}

/** Holds a sweep that looks wholly broken, but for a spread of its jobs. One success frees it. */
export class BrokenSweeps implements Remedy {
  readonly #view: View;
  readonly #families: Families;
  readonly #sweeps: Sweep[] = [];
  readonly #stirred = new Set<FamilyId>();

  constructor(view: View, families: Families) {
    this.#view = view;
    this.#families = families;
  }

  ended(attempt: AttemptId): void {
    const { attempts, jobs } = this.#view;
    const job = attempts.job[attempt];
    if (attempts.outcome[attempt] === OUTCOME_CODES.completed) {
      const sweep = this.#sweepOf(job);
      sweep.hasCompleted = true;
      if (sweep.held.size > 0) this.#stirred.add(this.#families.of(job));
    } else if (attempts.outcome[attempt] === OUTCOME_CODES.failed && jobs.tries[job] === 1) {
      this.#countFailure(attempt);
    }
  }

  /** A person may have edited the sweep, for better or worse. */
  reopened(job: JobId): void {
    const sweep = this.#sweepOf(job);
    sweep.held.delete(job);
    sweep.hasCompleted = false;
    sweep.alikeCount = 0;
  }

  committed(decision: Proposal): void {
    const { jobs } = this.#view;
    if (decision.kind === "hold" && decision.reason.code === BROKEN_SWEEP) {
      for (const job of decision.jobs) this.#sweepOf(job).held.add(job);
      this.#sweepOf(decision.jobs[0]).alikeCount = 0;
    } else if (decision.kind === "unhold") {
      for (const job of decision.jobs) this.#sweepOf(job).held.delete(job);
    } else if (decision.kind === "giveUp" && jobs.lastAttempt[decision.job] !== NONE) {
      // A kill counts only once the job has all that it may have.
      const attempt = jobs.lastAttempt[decision.job];
      if (limitThatKilled(this.#view, attempt)) this.#countFailure(attempt);
    }
  }

  beforeSchedule(plan: Plan): void {
    if (this.#stirred.size === 0) return;
    for (const family of this.#stirred) {
      const sweep = this.#sweeps[family];
      if (sweep.hasCompleted) this.#free(sweep, plan);
      else if (sweep.alikeCount >= FAILURES_TO_SUSPECT) this.#hold(family, sweep, plan);
    }
    this.#stirred.clear();
  }

  #sweepOf(job: JobId): Sweep {
    const family = this.#families.of(job);
    this.#sweeps[family] ??= { hasCompleted: false, example: NONE, alikeCount: 0, held: new Set() };
    return this.#sweeps[family];
  }

  /** Error texts differ with each job's input, so the way that it ended must do. */
  #countFailure(attempt: AttemptId): void {
    const { job: jobOf, outcome, exitCode } = this.#view.attempts;
    const job = jobOf[attempt];
    // With neither a name nor an exit code, nothing shows that two failures are alike.
    if (this.#view.jobs.name[job] === NO_LABEL && exitCode[attempt] === 0) return;
    const sweep = this.#sweepOf(job);
    const { example } = sweep;
    const isAlike =
      outcome[example] === outcome[attempt] && exitCode[example] === exitCode[attempt];
    sweep.alikeCount = isAlike ? sweep.alikeCount + 1 : 1;
    sweep.example = attempt;
    if (sweep.alikeCount % FAILURES_TO_SUSPECT === 0) this.#stirred.add(this.#families.of(job));
  }

  #hold(family: FamilyId, sweep: Sweep, plan: Plan): void {
    const view = this.#view;
    const isReady = (job: JobId): boolean =>
      view.jobs.state[job] === JobState.waiting || queuedAttempt(view, job) !== NONE;
    const rest = [...this.#families.pending(family)].filter(
      (job) => !sweep.held.has(job) && (isIdle(view, job) || isReady(job)),
    );
    const ready = rest.filter(isReady).sort((one, other) => one - other);
    if (ready.length <= SPREAD) return;
    const spread = new Set(
      Array.from(
        { length: SPREAD },
        (_, index) => ready[Math.ceil(((index + 1) * ready.length) / SPREAD) - 1],
      ),
    );
    // An attempt that is withdrawn from a cluster's queue may have started meanwhile.
    const mayWithdraw = (job: JobId): boolean => !(view.jobs.traits[job] & Trait.neverRerun);
    const jobs = rest.filter((job) => !spread.has(job) && (isIdle(view, job) || mayWithdraw(job)));
    if (jobs.length === 0) return;
    const why = reason(
      BROKEN_SWEEP,
      "its sweep looks broken: {count} jobs failed alike, and none has completed of {spread} more spread over it",
      { count: sweep.alikeCount, spread: SPREAD, attempt: sweep.example },
    );
    plan.propose({ kind: "hold", jobs, reason: why });
    for (const job of jobs) {
      const attempt = queuedAttempt(view, job);
      if (attempt !== NONE) plan.propose({ kind: "stop", attempt, reason: why });
    }
  }

  #free(sweep: Sweep, plan: Plan): void {
    const { state } = this.#view.jobs;
    const jobs = [...sweep.held].filter(
      (job) => state[job] < JobState.completed || state[job] === JobState.skipped,
    );
    if (jobs.length > 0) plan.propose({ kind: "unhold", jobs, reason: SWEEP_WORKS });
    sweep.held.clear();
  }
}

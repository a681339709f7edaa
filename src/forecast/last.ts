import { Sign } from "../core/attempts.ts";
import { widened } from "../core/columns.ts";
import { Dictionary } from "../core/dictionary.ts";
import type { Forecaster, Quantile } from "../core/forecaster.ts";
import type { AttemptId, JobId, JobRequest } from "../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";
import type { RunTimes } from "../core/run-times.ts";
import { PatternOdds, patternOf, patternOfLimits } from "./pattern-odds.ts";
import { reasonsFromSiblings } from "./reasons.ts";
import { RunTimeOdds } from "./run-time-odds.ts";
import { type Shortfall, shortfallOf } from "./shortfall.ts";
import { isResized, isTelling, Siblings } from "./siblings.ts";

/** The simple rule: a job will go as the last few similar jobs went. It fits no model. */
export class LastForecaster implements Forecaster {
  readonly labels: Dictionary = new Dictionary();
  protected readonly siblings: Siblings = new Siblings();
  readonly #odds = new PatternOdds();
  readonly #runTimes = new RunTimeOdds();
  /** By job: what its siblings had shown when it was submitted or last ended. */
  #patterns = new Uint8Array(64);
  #view: View | undefined;

  protected get view(): View {
    if (this.#view === undefined) throw new Error("A forecaster must first follow an engine.");
    return this.#view;
  }

  follow(view: View): void {
    this.#view = view;
    this.siblings.startOver();
    this.#runTimes.forgetRunning();
  }

  submitted(job: JobId, _request: JobRequest): void {
    this.siblings.submitted(this.view, job);
    if (job >= this.#patterns.length) this.#patterns = widened(this.#patterns, 2 * job);
    this.#patterns[job] = this.patternNow(job);
  }

  queued(job: JobId): void {
    this.siblings.regroup(this.view, job);
  }

  started(attempt: AttemptId): void {
    this.#runTimes.started(this.view, attempt);
  }

  ended(attempt: AttemptId): void {
    if (this.view.attempts.hasRun[attempt]) this.#runTimes.ended(this.view, attempt);
    if (!this.hasLesson(attempt)) return;
    const { attempts } = this.view;
    const job = attempts.job[attempt];
    const outcome = attempts.outcome[attempt];
    const hasFailed = outcome !== OUTCOME_CODES.completed;
    // A resized job is no test of a pattern that was seen with its former limits.
    if (isTelling(outcome) && !isResized(this.view, job)) {
      this.#odds.learn(this.#patterns[job], hasFailed);
    }
    this.siblings.learn(this.view, attempt);
    if (hasFailed) this.#patterns[job] = this.patternNow(job);
  }

  failureChance(job: JobId): number {
    return this.#odds.chance(this.patternNow(job));
  }

  failureChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    return this.#shareAtAge(attempt, ageSeconds, (outcome) => outcome !== OUTCOME_CODES.completed);
  }

  cancelChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    return this.#shareAtAge(attempt, ageSeconds, (outcome) => outcome === OUTCOME_CODES.cancelled);
  }

  cause(job: JobId): Outcome {
    const { siblings } = this;
    const shortfall = this.#shortfall(job);
    if (shortfall && shortfall.ofMemory + shortfall.ofTime > 0) {
      return shortfall.ofMemory >= shortfall.ofTime ? "out-of-memory" : "timeout";
    }
    return OUTCOMES[
      siblings.twins(job).commonestFailure() ??
        siblings.namesakes(job).commonestFailure() ??
        siblings.survival.commonestFailure()
    ];
  }

  runSeconds(job: JobId, point: Quantile): number {
    const { runTimes } = this.siblings.twins(job);
    if (runTimes.count > 0) return runTimes.quantile(point);
    return this.siblings.namesakes(job).runTimes.quantile(point);
  }

  runTimes(job: JobId, times: RunTimes): void {
    this.#runTimes.foresee(this.view, job, times);
  }

  memoryBytes(job: JobId, point: Quantile): number {
    return this.siblings.sharingNeeds(this.view, job).peaks.quantile(point);
  }

  evidence(job: JobId): number {
    return this.siblings.sharingNeeds(this.view, job).endedCount;
  }

  reasons(job: JobId): Reason[] {
    return reasonsFromSiblings(this.siblings, this.view, job);
  }

  /** An attempt that never ran, or that may still be running, teaches nothing. */
  protected hasLesson(attempt: AttemptId): boolean {
    const { attempts } = this.view;
    return attempts.hasRun[attempt] === 1 && (attempts.signs[attempt] & Sign.unconfirmed) === 0;
  }

  protected chanceOf(pattern: number): number {
    return this.#odds.chance(pattern);
  }

  protected patternAtSubmission(job: JobId): number {
    return this.#patterns[job];
  }

  protected patternNow(job: JobId): number {
    const { siblings } = this;
    if (siblings.hasTwins(this.view, job)) return patternOf(siblings.twins(job), true);
    const namesakes = siblings.namesakes(job);
    const shortfall = this.#shortfall(job);
    return shortfall ? patternOfLimits(namesakes, shortfall) : patternOf(namesakes, false);
  }

  /** Of the similar attempts that reached an age, and one more of any kind, the share of hits. */
  #shareAtAge(attempt: AttemptId, ageSeconds: number, isHit: (outcome: number) => boolean): number {
    const group = this.siblings.closest(this.view, this.view.attempts.job[attempt]);
    const survivors = group.outcomesPast(ageSeconds);
    const usualShare = this.siblings.survival.sharePast(ageSeconds, isHit);
    return (survivors.filter(isHit).length + usualShare) / (survivors.length + 1);
  }

  /** Twins have tried the job's limits, and where there are none, its namesakes' needs must tell. */
  #shortfall(job: JobId): Shortfall | undefined {
    const { siblings, view } = this;
    return siblings.hasTwins(view, job)
      ? undefined
      : shortfallOf(view, job, siblings.namesakes(job));
  }
}

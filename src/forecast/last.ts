import { Sign } from "../core/attempts.ts";
import { widened } from "../core/columns.ts";
import { Dictionary } from "../core/dictionary.ts";
import type { Forecaster, Quantile } from "../core/forecaster.ts";
import type { AttemptId, JobId, JobRequest } from "../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";
import { PatternOdds, patternOf } from "./pattern-odds.ts";
import { reasonsFromSiblings } from "./reasons.ts";
import { isTelling, Siblings } from "./siblings.ts";

/** The simple rule: a job will go as the last few similar jobs went. It fits no model. */
export class LastForecaster implements Forecaster {
  readonly labels: Dictionary = new Dictionary();
  protected readonly siblings: Siblings = new Siblings();
  readonly #odds = new PatternOdds();
  /** By job: what its siblings had shown when it was submitted or last ended. */
  #patterns = new Uint8Array(64);
  #view: View | undefined;

  protected get view(): View {
    if (this.#view === undefined) throw new Error("A forecaster must first follow an engine.");
    return this.#view;
  }

  follow(view: View): void {
    this.#view = view;
  }

  submitted(job: JobId, _request: JobRequest): void {
    if (job >= this.#patterns.length) this.#patterns = widened(this.#patterns, 2 * job);
    this.#patterns[job] = this.#patternNow(job);
  }

  ended(attempt: AttemptId): void {
    if (!this.hasLesson(attempt)) return;
    const { attempts } = this.view;
    const job = attempts.job[attempt];
    const outcome = attempts.outcome[attempt];
    const hasFailed = outcome !== OUTCOME_CODES.completed;
    if (isTelling(outcome)) this.#odds.learn(this.#patterns[job], hasFailed);
    this.siblings.learn(this.view, attempt);
    if (hasFailed) this.#patterns[job] = this.#patternNow(job);
  }

  failureChance(job: JobId): number {
    return this.#odds.chance(this.#patternNow(job));
  }

  failureChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    return this.#shareAtAge(attempt, ageSeconds, (outcome) => outcome !== OUTCOME_CODES.completed);
  }

  cancelChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    return this.#shareAtAge(attempt, ageSeconds, (outcome) => outcome === OUTCOME_CODES.cancelled);
  }

  cause(job: JobId): Outcome {
    const { siblings, view } = this;
    return OUTCOMES[
      siblings.twins(view, job).commonestFailure() ??
        siblings.namesakes(view, job).commonestFailure() ??
        siblings.survival.commonestFailure()
    ];
  }

  runSeconds(job: JobId, point: Quantile): number {
    const { runTimes } = this.siblings.twins(this.view, job);
    if (runTimes.count > 0) return runTimes.quantile(point);
    return this.siblings.namesakes(this.view, job).runTimes.quantile(point);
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

  protected ruleChanceAtSubmission(job: JobId): number {
    return this.#odds.chance(this.#patterns[job]);
  }

  /** Of the similar attempts that reached an age, and one more of any kind, the share of hits. */
  #shareAtAge(attempt: AttemptId, ageSeconds: number, isHit: (outcome: number) => boolean): number {
    const group = this.siblings.closest(this.view, this.view.attempts.job[attempt]);
    const survivors = group.outcomesPast(ageSeconds);
    const usualShare = this.siblings.survival.sharePast(ageSeconds, isHit);
    return (survivors.filter(isHit).length + usualShare) / (survivors.length + 1);
  }

  #patternNow(job: JobId): number {
    const twins = this.siblings.twins(this.view, job);
    if (twins.endedCount > 0) return patternOf(twins, true);
    return patternOf(this.siblings.namesakes(this.view, job), false);
  }
}

import type { Quantile, Refit } from "../core/forecaster.ts";
import type { AttemptId, JobId, JobRequest } from "../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { Random } from "../core/random.ts";
import { type Reason, reason } from "../core/reason.ts";
import { type FitRequest, fitInBackground } from "../learn/background.ts";
import { fit, type Model } from "../learn/models.ts";
import type { Voice } from "./advice.ts";
import { DriftGuard, type Opinions } from "./drift-guard.ts";
import { atAge, LEANING_COLUMN, LOAD_COLUMN, rowWidth } from "./features/columns.ts";
import type { Dossier } from "./features/dossier.ts";
import { Dossiers } from "./features/dossiers.ts";
import { LastForecaster } from "./last.ts";
import { Answerer, type Order } from "./models/answerer.ts";
import { Examples } from "./models/examples.ts";
import {
  type FailureSettings,
  type FittedModelName,
  failureQuestion,
} from "./models/failure-question.ts";
import {
  CANCEL_AT_AGE,
  CAUSE,
  FAILURE_AT_AGE,
  firstGuessAtRun,
  hasFailed,
  RUN_TIME,
  RUN_TIME_QUANTILES,
} from "./models/questions.ts";
import { allAtOnce, inTurns, type Steps } from "./models/steps.ts";
import { isOfLimits } from "./pattern-odds.ts";
import { isResized, isTelling } from "./siblings.ts";

export interface LearnedSettings extends FailureSettings {
  readonly seed?: number;
  /** Lets the model speak alone, however it has lately done. */
  readonly isUnguarded?: boolean;
}

/** A forecast made at submission counts half once this many twins have ended since. */
const HALVING_NEWS = 2;

/** Fitted models, over the simple rule, which answers whatever they cannot or cannot yet. */
export class LearnedForecaster extends LastForecaster {
  /** What the simple rule alone would say. */
  readonly rule: Voice = {
    failureChance: (job) => super.failureChance(job),
    cause: (job) => super.cause(job),
    runSeconds: (job, point) => super.runSeconds(job, point),
    memoryBytes: (job, point) => super.memoryBytes(job, point),
  };
  readonly #dossiers: Dossiers;
  readonly #guard = new DriftGuard({ model: 0.75, leaning: 0.15 });
  /** Where the rule has worked out that a limit is too small, the model may never have seen one. */
  readonly #guardOfLimits = new DriftGuard({ model: 0.15, leaning: 0.05 });
  readonly #hasLeaning: boolean;
  readonly #isUnguarded: boolean;
  readonly #examples: Examples;
  readonly #failure: Answerer;
  readonly #cause: Answerer;
  readonly #runTime: Answerer;
  readonly #failureAtAge: Answerer;
  readonly #cancelAtAge: Answerer;
  readonly #answerers: readonly Answerer[];
  #isRefitting = false;
  /** For each fit that has been handed out and has yet to come back. */
  readonly #installers: Order["install"][] = [];

  constructor(model: FittedModelName, settings: LearnedSettings) {
    super();
    const { seed = 1, isUnguarded = false } = settings;
    const failure = failureQuestion(model, settings);
    this.#isUnguarded = isUnguarded;
    const hasLoad = failure.columns.includes(LOAD_COLUMN);
    this.#dossiers = new Dossiers(this.siblings, this.labels, hasLoad);
    this.#hasLeaning = failure.columns.includes(LEANING_COLUMN);
    this.#examples = new Examples(rowWidth(hasLoad), new Random(seed));
    this.#answerers = [failure, CAUSE, RUN_TIME, FAILURE_AT_AGE, CANCEL_AT_AGE].map(
      (question) => new Answerer(question, seed),
    );
    [this.#failure, this.#cause, this.#runTime, this.#failureAtAge, this.#cancelAtAge] =
      this.#answerers;
  }

  override follow(view: View): void {
    super.follow(view);
    this.#dossiers.startOver();
  }

  override submitted(job: JobId, request: JobRequest): void {
    super.submitted(job, request);
    this.#dossiers.submitted(this.view, job, request);
  }

  override started(attempt: AttemptId): void {
    super.started(attempt);
    this.#dossiers.started(this.view, attempt);
  }

  override ended(attempt: AttemptId): void {
    const hasLesson = this.hasLesson(attempt);
    if (hasLesson) this.#keepExample(attempt);
    this.#dossiers.ended(this.view, attempt, hasLesson);
    super.ended(attempt);
  }

  takeRefit(): Refit | undefined {
    const { now } = this.view;
    const examples = this.#examples;
    const isDue = (answerer: Answerer): boolean => answerer.isDue(examples, now);
    if (this.#isRefitting || !this.#answerers.some(isDue)) return undefined;
    this.#isRefitting = true;
    const drafts = this.#answerers.filter(isDue).map((due) => due.order(examples, now));
    const requests = this.#requestsOf(drafts);
    return {
      now: () => allAtOnce(requests).map(({ recipe, data }) => fit(recipe, data)),
      inBackground: async () => fitInBackground(await inTurns(requests)),
    };
  }

  refitted(models: unknown): void {
    for (const [index, install] of this.#installers.splice(0).entries()) {
      install((models as Model[])[index]);
    }
    this.#isRefitting = false;
  }

  override failureChance(job: JobId): number {
    const pattern = this.patternNow(job);
    const opinions = this.#opinionsOn(job, pattern);
    if (opinions === undefined) return this.chanceOf(pattern);
    if (this.#isUnguarded) return opinions.model;
    const freshness = HALVING_NEWS / (HALVING_NEWS + this.#newsOf(job));
    return opinions.rule + freshness * (this.#guardOf(pattern).mix(opinions) - opinions.rule);
  }

  override failureChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    const chance = this.#chanceAtAge(this.#failureAtAge, attempt, ageSeconds);
    return chance ?? super.failureChanceAtAge(attempt, ageSeconds);
  }

  override cancelChanceAtAge(attempt: AttemptId, ageSeconds: number): number {
    const chance = this.#chanceAtAge(this.#cancelAtAge, attempt, ageSeconds);
    return chance ?? super.cancelChanceAtAge(attempt, ageSeconds);
  }

  override cause(job: JobId): Outcome {
    const chances = this.#freshAnswer(this.#cause, job);
    if (chances === undefined || isOfLimits(this.patternNow(job))) return super.cause(job);
    return OUTCOMES[this.#cause.outcomes[chances.indexOf(Math.max(...chances))]];
  }

  /** The model knows how long attempts ran, not what those that timed out needed: not the tail. */
  override runSeconds(job: JobId, point: Quantile): number {
    const [low, middle, high] = RUN_TIME_QUANTILES;
    const isCovered = !point.above && point.quantile >= low && point.quantile <= high;
    const corrections = isCovered ? this.#freshAnswer(this.#runTime, job) : undefined;
    const dossier = this.#dossierOf(job);
    if (corrections === undefined || dossier === undefined) return super.runSeconds(job, point);
    const side = point.quantile < middle ? 0 : 2;
    const reach = (point.quantile - middle) / (RUN_TIME_QUANTILES[side] - middle);
    const correction = corrections[1] + reach * (corrections[side] - corrections[1]);
    return Math.max(0, Math.expm1(firstGuessAtRun(dossier.row) + correction));
  }

  override reasons(job: JobId): Reason[] {
    const reasons = super.reasons(job);
    const pattern = this.patternNow(job);
    const modelShare = this.#opinionsOn(job, pattern)?.model;
    if (modelShare === undefined || isOfLimits(pattern)) return reasons;
    const wording =
      this.#guard.modelShare < 1 / 3
        ? "the model has lately done worse than the record of similar jobs, so that counts most"
        : "a model of {count} past attempts puts the risk at {modelShare}";
    return [...reasons, reason("model", wording, { count: this.#examples.seen, modelShare })];
  }

  *#requestsOf(drafts: readonly Steps<Order | undefined>[]): Steps<FitRequest[]> {
    const requests: FitRequest[] = [];
    for (const draft of drafts) {
      const order = yield* draft;
      if (order === undefined) continue;
      requests.push({ recipe: order.recipe, data: order.data });
      this.#installers.push(order.install);
    }
    return requests;
  }

  /** A dossier no longer describes a job that a remedy has resized. */
  #dossierOf(job: JobId): Dossier | undefined {
    return isResized(this.view, job) ? undefined : this.#dossiers.of(job);
  }

  /** Undefined until the model has been fitted. */
  #opinionsOn(job: JobId, pattern: number): Opinions | undefined {
    const dossier = this.#dossierOf(job);
    if (dossier === undefined) return undefined;
    const { fits } = this.#failure;
    if (fits === 0 || dossier.modelFit !== fits) {
      const chances = this.#failure.answer(dossier.row);
      if (chances === undefined) return undefined;
      dossier.modelChance = chances[1];
      dossier.modelFit = fits;
    }
    const model = dossier.modelChance;
    const rule = this.chanceOf(pattern);
    return { model, leaning: this.#hasLeaning ? dossier.row[LEANING_COLUMN] : rule, rule };
  }

  #guardOf(pattern: number): DriftGuard {
    return isOfLimits(pattern) ? this.#guardOfLimits : this.#guard;
  }

  #newsOf(job: JobId): number {
    const dossier = this.#dossiers.of(job);
    return dossier === undefined ? Infinity : this.#dossiers.newsSince(dossier);
  }

  /** Twins that have ended since a job was submitted know more than its dossier does. */
  #freshAnswer(answerer: Answerer, job: JobId): Float64Array | undefined {
    const dossier = this.#dossierOf(job);
    return dossier && this.#newsOf(job) === 0 ? answerer.recall(dossier) : undefined;
  }

  #chanceAtAge(answerer: Answerer, attempt: AttemptId, ageSeconds: number): number | undefined {
    const dossier = this.#dossierOf(this.view.attempts.job[attempt]);
    return dossier?.hasStarted ? answerer.answer(atAge(dossier.row, ageSeconds))?.[1] : undefined;
  }

  #keepExample(attempt: AttemptId): void {
    const { attempts } = this.view;
    const job = attempts.job[attempt];
    const dossier = this.#dossierOf(job);
    const outcome = attempts.outcome[attempt];
    if (!dossier?.hasStarted || attempts.isCopy[attempt] || !isTelling(outcome)) return;
    const end = attempts.end[attempt];
    const example = this.#examples.offer(dossier, outcome, end - attempts.start[attempt], end);
    if (example === undefined || this.#failure.fits === 0) return;
    // The model has not yet been fitted on this attempt, so this is a fair test of it.
    const pattern = this.patternAtSubmission(job);
    const opinions = this.#opinionsOn(job, pattern);
    if (opinions) this.#guardOf(pattern).learn(opinions, hasFailed(example), example.standsFor);
  }
}

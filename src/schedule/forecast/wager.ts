import type { Forecast } from "../../core/forecaster.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import type { Plan, View } from "../../core/policies.ts";
import { type Reason, reason } from "../../core/reason.ts";
import { RunTimes } from "../../core/run-times.ts";
import { MINUTE } from "../../core/units.ts";
import { overrunEnd, Passing } from "../passing.ts";
import type { Queue } from "../queue.ts";
import type { Constants } from "./constants.ts";
import type { Outlook } from "./outlook.ts";

/** Once this many jobs have been turned down in a round, each speaks for all of its size. */
const MOST_REFUSALS = 64;
/** A queue of more bursts than this would use them all up in every round, and gets none. */
const LONG_QUEUE = 512;
const RETHINK_SECONDS = 15 * MINUTE;

const WORTH_IT = reason(
  "worth-the-delay",
  "by its forecast, it had more to gain by starting than the job ahead of it had to lose",
);

/** Backfilling by forecasts: a job may also pass if it gains more than the blocked one loses. */
export class Wager extends Passing {
  readonly #forecast: Forecast;
  readonly #outlook: Outlook;
  readonly #constants: Constants;
  readonly #times = new RunTimes();
  #blocked: JobId = NONE;
  #delayCost = NaN;
  #lateness = 0;
  /** The overdue job that was last blocked, when it was to start, and when wagers on it end. */
  #overdue: JobId = NONE;
  #promisedAt = Infinity;
  #lastWagerAt = Infinity;
  #refusals = 0;
  /** For the job that is being started. */
  #endQuantile: number;

  constructor(view: View, forecast: Forecast, outlook: Outlook, constants: Constants) {
    super(view);
    this.#forecast = forecast;
    this.#outlook = outlook;
    this.#constants = constants;
    this.#endQuantile = constants.endQuantile;
  }

  override leastSecondsOf(): number {
    return 0;
  }

  override occupied(attempt: AttemptId): void {
    const job = this.view.attempts.job[attempt];
    const times = this.#outlook.timesOfLeaver(job) ?? this.#timesOf(job);
    this.reservation.occupied(attempt, this.#expectedEnd(times, this.view.now));
  }

  /** Opens a round. An attempt that has outlived its forecast gets a new one, given its age. */
  begin(): void {
    const { reservation, view } = this;
    this.#refusals = 0;
    this.#blocked = NONE;
    for (let due = reservation.firstToEnd; due && due.key <= view.now; ) {
      const attempt = due.handle;
      const times = this.#timesOf(view.attempts.job[attempt]);
      reservation.expectLater(attempt, this.#expectedEnd(times, view.attempts.start[attempt]));
      due = reservation.firstToEnd;
    }
  }

  override protect(plan: Plan, blocked: JobId, exemptTier: number): void {
    super.protect(plan, blocked, exemptTier);
    if (blocked === this.#blocked) return;
    const outlook = this.#outlook;
    const { delayCost, urgentDelayCost, idleCost, lastPatience } = this.#constants;
    const lateness = Math.max(outlook.latenessOf(blocked), outlook.isCritical(blocked) ? 1 : 0);
    this.#blocked = blocked;
    this.#lateness = lateness;
    if (blocked !== this.#overdue && outlook.isOverdue(blocked)) {
      this.#overdue = blocked;
      this.#promisedAt = this.reservation.time;
      this.#lastWagerAt = this.view.now + lastPatience * outlook.patienceSeconds;
    }
    this.#delayCost =
      delayCost * outlook.worthOf(blocked) +
      idleCost * outlook.bursts.of(blocked).size +
      urgentDelayCost * lateness * lateness * lateness * lateness;
  }

  /** What the job is expected to gain by passing the blocked one. Nothing is staked on a guess. */
  gainOf(job: JobId): number {
    const { nextChanceSeconds, idleCost } = this.#constants;
    const { size, meanSeconds, times } = this.#outlook.bursts.of(job);
    const savedWait = this.#outlook.worthOf(job) * (this.seconds + nextChanceSeconds);
    return times.confidence * (savedWait + idleCost * size * Math.min(meanSeconds, this.seconds));
  }

  /** What the blocked job is expected to lose by it. */
  costOf(job: JobId): number {
    const { times } = this.#outlook.bursts.of(job);
    if (this.#blocked !== this.#overdue) return this.#delayCost * times.meanBeyond(this.seconds);
    const { now } = this.view;
    if (now > this.#lastWagerAt) return Infinity;
    // Many small delays must not each be measured from the one before.
    const seconds = Math.max(0, Math.min(this.seconds, this.#promisedAt - now));
    return this.#delayCost * times.meanBeyond(seconds);
  }

  /** Whether the job would take the last room from jobs to come that are worth far more. */
  crowdsOut(job: JobId): boolean {
    const outlook = this.#outlook;
    const { crowdCost, crowdSpanSeconds, crowdIdleCost } = this.#constants;
    const { cluster, jobs, now, liveAttempts } = this.view;
    const { size, meanSeconds } = outlook.bursts.of(job);
    const { cpus } = cluster.free;
    const rate = outlook.crowd.rateBetween(cpus - jobs.cpus[job], cpus, now);
    const cost = crowdCost * rate * Math.min(meanSeconds, crowdSpanSeconds);
    if (cost <= outlook.worthOf(job) + crowdIdleCost * size) return false;
    const isPressing = outlook.isBatch || outlook.isOverdue(job) || outlook.isCritical(job);
    return !isPressing && liveAttempts.length > 0;
  }

  /**
   * A job that is expected to end early hands its room on to another beside it, and that one to a
   * third. One of them overruns, so a late job would wait for ever unless they count in full.
   */
  override startBeside(plan: Plan, job: JobId): boolean {
    const { endQuantile, waryLateness } = this.#constants;
    if (this.#lateness > waryLateness) this.#endQuantile = 1;
    const hasStarted = super.startBeside(plan, job);
    this.#endQuantile = endQuantile;
    return hasStarted;
  }

  override offer(plan: Plan, queue: Queue, job: JobId, whyIfExempt: Reason): boolean {
    if (this.crowdsOut(job)) {
      plan.wakeAt(RETHINK_SECONDS * (Math.floor(this.view.now / RETHINK_SECONDS) + 1));
      return this.#refuse(queue, job);
    }
    if (!plan.fits(job)) {
      queue.ruleOut(job);
      return false;
    }
    if (this.start(plan, job, whyIfExempt)) return true;
    // A higher priority is never put at risk.
    const { tier } = this.view.jobs;
    const isWorthIt = tier[job] >= tier[this.#blocked] && this.gainOf(job) > this.costOf(job);
    if (isWorthIt && plan.start(job, WORTH_IT) === undefined) return true;
    return this.#refuse(queue, job);
  }

  #refuse(queue: Queue, job: JobId): false {
    if (++this.#refusals < MOST_REFUSALS && queue.size <= LONG_QUEUE) queue.passOver(job);
    else queue.ruleOut(job);
    return false;
  }

  #timesOf(job: JobId): RunTimes {
    this.#forecast.runTimes(job, this.#times);
    return this.#times;
  }

  #expectedEnd(times: RunTimes, start: number): number {
    const { now } = this.view;
    const end = start + times.quantileAbove(this.#endQuantile, now - start);
    return end > now ? end : overrunEnd(start, now);
  }
}

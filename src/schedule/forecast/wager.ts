import type { Forecast } from "../../core/forecaster.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import type { Plan, View } from "../../core/policies.ts";
import { type Reason, reason } from "../../core/reason.ts";
import { RunTimes } from "../../core/run-times.ts";
import { overrunEnd, Passing } from "../passing.ts";
import type { Queue } from "../queue.ts";
import type { Constants } from "./constants.ts";
import type { Outlook } from "./outlook.ts";

/** Once this many jobs have been turned down in a round, each speaks for all of its size. */
const MOST_REFUSALS = 64;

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
  #refusals = 0;

  constructor(view: View, forecast: Forecast, outlook: Outlook, constants: Constants) {
    super(view);
    this.#forecast = forecast;
    this.#outlook = outlook;
    this.#constants = constants;
  }

  override leastSecondsOf(): number {
    return 0;
  }

  override occupied(attempt: AttemptId): void {
    this.reservation.occupied(attempt, this.#expectedEnd(attempt, this.view.now));
  }

  /** Opens a round. An attempt that has outlived its forecast gets a new one, given its age. */
  begin(): void {
    const { reservation, view } = this;
    this.#refusals = 0;
    this.#blocked = NONE;
    for (let due = reservation.firstToEnd; due && due.key <= view.now; ) {
      const attempt = due.handle;
      reservation.expectLater(attempt, this.#expectedEnd(attempt, view.attempts.start[attempt]));
      due = reservation.firstToEnd;
    }
  }

  override protect(plan: Plan, blocked: JobId, exemptTier: number): void {
    super.protect(plan, blocked, exemptTier);
    if (blocked === this.#blocked) return;
    const outlook = this.#outlook;
    const { delayCost, urgentDelayCost, urgentPower, idleCost } = this.#constants;
    const lateness = Math.max(outlook.latenessOf(blocked), outlook.isCritical(blocked) ? 1 : 0);
    this.#blocked = blocked;
    this.#delayCost =
      delayCost * outlook.worthOf(blocked) +
      idleCost * outlook.bursts.of(blocked).size +
      urgentDelayCost * lateness ** urgentPower;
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
    return this.#delayCost * this.#outlook.bursts.of(job).times.meanBeyond(this.seconds);
  }

  holdsBack(plan: Plan, job: JobId, isHead: boolean): boolean {
    const outlook = this.#outlook;
    const c = this.#constants;
    if (c.crowdCost === 0 || (isHead && c.crowdHeads === 0) || this.view.liveAttempts.length === 0)
      return false;
    if (outlook.isBatch || outlook.isOverdue(job) || outlook.isCritical(job)) return false;
    const { size, meanSeconds } = outlook.bursts.of(job);
    const { free, total } = this.view.cluster;
    const rate = outlook.crowding.rateBetween(
      free.cpus - this.view.jobs.cpus[job],
      free.cpus,
      this.view.now,
    );
    const span = Math.min(meanSeconds, c.crowdSpan);
    const cost = c.crowdCost * rate * span;
    const gain = outlook.worthOf(job) + c.crowdIdle * size;
    if (cost <= gain) return false;
    plan.wakeAt(Math.ceil(this.view.now / 900 + 1e-9) * 900);
    return true;
  }

  override offer(plan: Plan, queue: Queue, job: JobId, whyIfExempt: Reason): boolean {
    if (!plan.fits(job)) {
      queue.ruleOut(job);
      return false;
    }
    if (this.holdsBack(plan, job, false)) {
      queue.passOver(job);
      return false;
    }
    if (this.start(plan, job, whyIfExempt)) return true;
    // A higher priority is never put at risk.
    const { tier } = this.view.jobs;
    const isWorthIt = tier[job] >= tier[this.#blocked] && this.gainOf(job) > this.costOf(job);
    if (isWorthIt && plan.start(job, WORTH_IT) === undefined) return true;
    if (++this.#refusals < MOST_REFUSALS) queue.passOver(job);
    else queue.ruleOut(job);
    return false;
  }

  #expectedEnd(attempt: AttemptId, start: number): number {
    const { now, attempts } = this.view;
    this.#forecast.runTimes(attempts.job[attempt], this.#times);
    const end = start + this.#times.quantileAbove(this.#constants.endQuantile, now - start);
    return end > now ? end : overrunEnd(start, now);
  }
}

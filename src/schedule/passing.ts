import { type AttemptId, type JobId, NONE } from "../core/jobs.ts";
import type { Plan, View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { DAY, MINUTE } from "../core/units.ts";
import type { Queue, Window } from "./queue.ts";
import { Reservation } from "./reservation.ts";

/** Finite, so that of two jobs without a limit the later to start is expected to end later. */
export const UNLIMITED_SECONDS: number = 3650 * DAY;
const MOST_NODES_TRIED = 8;
const OVERRUN_SHARE = 0.1;

const ENDS_IN_TIME = reason("backfilled", "it should end before the job ahead of it can start");
const FITS_BESIDE = reason("backfilled-beside", "it leaves room for the job ahead of it");

export function limitOf({ jobs }: View, job: JobId): number {
  return jobs.limitSeconds[job] || UNLIMITED_SECONDS;
}

/** When to expect the end of a job that has outlived every estimate. */
export function overrunEnd(start: number, now: number): number {
  return now + Math.max(MINUTE, (now - start) * OVERRUN_SHARE);
}

/** The rule of backfilling: a job may pass one that is blocked, if that does not delay it. */
export class Passing implements Window {
  readonly reservation: Reservation;
  seconds: number = NaN;
  spareCpus: number = NaN;
  exemptTier: number = 0;
  protected readonly view: View;

  constructor(view: View) {
    this.view = view;
    this.reservation = new Reservation(view);
  }

  /** The shortest window in which the job might be let through. */
  leastSecondsOf(job: JobId): number {
    return limitOf(this.view, job);
  }

  /** Expects the attempt to run until its limit. */
  occupied(attempt: AttemptId): void {
    const { view } = this;
    this.reservation.occupied(attempt, view.now + limitOf(view, view.attempts.job[attempt]));
  }

  /** From now on, jobs below `exemptTier` must not delay `blocked`. */
  protect(plan: Plan, blocked: JobId, exemptTier: number): void {
    const { reservation } = this;
    reservation.holdFor(blocked, plan.packedMemoryBytes(blocked));
    this.seconds = reservation.time - this.view.now;
    this.spareCpus = reservation.spareCpus;
    // A job that must wait for a lost node holds up nobody.
    this.exemptTier = reservation.time === Infinity ? 0 : exemptTier;
  }

  protectNobody(): void {
    this.exemptTier = 0;
  }

  /** Starts the job if the rule allows it, and says whether it did. */
  start(plan: Plan, job: JobId, whyIfExempt: Reason): boolean {
    const { view } = this;
    if (view.jobs.tier[job] >= this.exemptTier) return plan.start(job, whyIfExempt) === undefined;
    if (limitOf(view, job) <= this.seconds) return plan.start(job, ENDS_IN_TIME) === undefined;
    return this.startBeside(plan, job);
  }

  /** The same for a candidate of a search, which learns from a refusal. */
  offer(plan: Plan, queue: Queue, job: JobId, whyIfExempt: Reason): boolean {
    if (this.start(plan, job, whyIfExempt)) return true;
    const { view } = this;
    const isLong = view.jobs.tier[job] < this.exemptTier && limitOf(view, job) > this.seconds;
    if (isLong && plan.fits(job)) queue.ruleOutIfLong(job);
    else queue.ruleOut(job);
    return false;
  }

  /** Starts a job where it can stay past the reservation, if there is such a place. */
  startBeside(plan: Plan, job: JobId): boolean {
    const { cluster } = this.view;
    const memoryBytes = plan.packedMemoryBytes(job);
    let placement = cluster.placementFor(job, memoryBytes, 0);
    for (let tried = 0; placement !== undefined && tried < MOST_NODES_TRIED; tried++) {
      // Only a job on one node can be sent to a node by name.
      if (tried > 0 && placement.length > 1) return false;
      const { node } = placement[0];
      if (this.reservation.leavesRoom(job, memoryBytes, placement)) {
        return plan.start(job, FITS_BESIDE, tried === 0 ? NONE : node) === undefined;
      }
      placement = cluster.placementFor(job, memoryBytes, node + 1);
    }
    return false;
  }
}

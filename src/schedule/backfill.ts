import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import { TIERS } from "../core/outcome.ts";
import type { Plan, Schedule, View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { DAY } from "../core/units.ts";
import { type Preference, Queue, type Window } from "./queue.ts";
import { Reservation } from "./reservation.ts";

/** All that sets one backfilling schedule apart from another. Higher tiers always come first. */
export interface Ordering {
  /** Why the first job in this order starts. */
  readonly reason: Reason;
  /** Lower keys come first, and equal keys in order of submission. */
  keyOf(job: JobId): number;
  /** When a job may pass one of its own tier that does not fit. */
  readonly passing: "never" | "harmlessly" | "freely";
  /** The order in which jobs try to pass, if it is another. */
  passingKeyOf?(job: JobId): number;
  /** Overrules the order between jobs of different sizes. */
  readonly preference?: Preference;
}

/** Finite, so that of two jobs without a limit the later to start is expected to end later. */
const UNLIMITED_SECONDS = 3650 * DAY;
const MOST_NODES_TRIED = 8;

const FITS = reason("fits", "the jobs ahead of it did not fit, and it did");
const ENDS_IN_TIME = reason("backfilled", "it should end before the job ahead of it can start");
const FITS_BESIDE = reason("backfilled-beside", "it leaves room for the job ahead of it");

export function limitOf({ jobs }: View, job: JobId): number {
  return jobs.limitSeconds[job] || UNLIMITED_SECONDS;
}

/** Starts jobs in order, reserves room for the first that does not fit, and fills in around it. */
export class Backfill implements Schedule {
  protected readonly view: View;
  protected readonly queue: Queue;
  protected readonly reservation: Reservation;
  readonly #ordering: Ordering;
  readonly #passers: Queue;
  readonly #window: Window = { seconds: NaN, spareCpus: NaN, exemptTier: 0 };

  constructor(view: View, ordering: Ordering) {
    this.view = view;
    this.queue = new Queue(view);
    this.reservation = new Reservation(view);
    this.#ordering = ordering;
    this.#passers = ordering.passingKeyOf ? new Queue(view) : this.queue;
  }

  queued(job: JobId): void {
    const ordering = this.#ordering;
    const seconds = limitOf(this.view, job);
    this.queue.add(job, ordering.keyOf(job), seconds);
    if (ordering.passingKeyOf) this.#passers.add(job, ordering.passingKeyOf(job), seconds);
  }

  dequeued(job: JobId): void {
    this.queue.remove(job);
    if (this.#passers !== this.queue) this.#passers.remove(job);
    this.reservation.dequeued(job);
  }

  occupied(attempt: AttemptId): void {
    const { view } = this;
    this.reservation.occupied(attempt, view.now + limitOf(view, view.attempts.job[attempt]));
  }

  vacated(attempt: AttemptId): void {
    this.reservation.vacated(attempt);
  }

  nodeChanged(node: NodeId): void {
    this.reservation.nodesChanged();
    if (node === NONE) this.reorder();
  }

  pass(plan: Plan): void {
    const { passing, preference, reason } = this.#ordering;
    let head = this.queue.head;
    while (head !== NONE && !preference && plan.start(head, reason) === undefined) {
      head = this.queue.head;
    }
    if (head === NONE || plan.isFull) return;
    const lowestTier = this.#passers.beginSearch();
    if (lowestTier === Infinity) return;

    const window = this.#window;
    while (head !== NONE && !plan.isFull) {
      window.exemptTier = passing === "freely" ? this.view.jobs.tier[head] : TIERS.length;
      if (lowestTier < window.exemptTier) this.#reserve(plan, head);
      // A job that must wait for a lost node holds up nobody.
      if (passing === "never" && window.exemptTier > 0) return;
      const job = this.#passers.nextCandidate(window, preference);
      if (job === NONE) return;
      this.#offer(plan, job, job === head || preference ? reason : FITS);
      head = this.queue.head;
    }
  }

  /** Asks the ordering for every job's key again. */
  protected reorder(): void {
    if (this.#passers !== this.queue) this.#passers.drain();
    for (const job of this.queue.drain()) this.queued(job);
  }

  #reserve(plan: Plan, head: JobId): void {
    const { reservation } = this;
    const window = this.#window;
    reservation.holdFor(head, plan.packedMemoryBytes(head));
    window.seconds = reservation.time - this.view.now;
    window.spareCpus = reservation.spareCpus;
    if (reservation.time === Infinity) window.exemptTier = 0;
  }

  #offer(plan: Plan, job: JobId, whyIfExempt: Reason): void {
    const { view } = this;
    const window = this.#window;
    const isExempt = view.jobs.tier[job] >= window.exemptTier;
    if (isExempt || limitOf(view, job) <= window.seconds) {
      const refusal = plan.start(job, isExempt ? whyIfExempt : ENDS_IN_TIME);
      if (refusal !== undefined) this.#passers.ruleOut(job);
    } else if (!plan.fits(job)) {
      this.#passers.ruleOut(job);
    } else if (!this.startBeside(plan, job)) {
      this.#passers.ruleOutIfLong(job);
    }
  }

  /** Starts a job where it can stay past the reservation, if there is such a place. */
  protected startBeside(plan: Plan, job: JobId): boolean {
    const memoryBytes = plan.packedMemoryBytes(job);
    let placement = this.view.cluster.placementFor(job, memoryBytes, 0);
    for (let tried = 0; placement !== undefined && tried < MOST_NODES_TRIED; tried++) {
      // Only a job on one node can be sent to a node by name.
      if (tried > 0 && placement.length > 1) return false;
      const { node } = placement[0];
      if (this.reservation.leavesRoom(job, memoryBytes, placement)) {
        return plan.start(job, FITS_BESIDE, tried === 0 ? NONE : node) === undefined;
      }
      placement = this.view.cluster.placementFor(job, memoryBytes, node + 1);
    }
    return false;
  }
}

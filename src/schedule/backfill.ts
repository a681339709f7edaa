import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import { TIERS } from "../core/outcome.ts";
import type { Plan, Schedule, View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { Passing } from "./passing.ts";
import { type Preference, Queue } from "./queue.ts";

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

const FITS = reason("fits", "the jobs ahead of it did not fit, and it did");

/** Starts jobs in order, reserves room for the first that does not fit, and fills in around it. */
export class Backfill implements Schedule {
  protected readonly view: View;
  protected readonly queue: Queue;
  protected readonly passing: Passing;
  readonly #ordering: Ordering;
  readonly #passers: Queue;

  constructor(view: View, ordering: Ordering, passing: Passing = new Passing(view)) {
    this.view = view;
    this.queue = new Queue(view);
    this.passing = passing;
    this.#ordering = ordering;
    this.#passers = ordering.passingKeyOf ? new Queue(view) : this.queue;
  }

  queued(job: JobId): void {
    const ordering = this.#ordering;
    const seconds = this.passing.leastSecondsOf(job);
    this.queue.add(job, ordering.keyOf(job), seconds);
    if (ordering.passingKeyOf) this.#passers.add(job, ordering.passingKeyOf(job), seconds);
  }

  dequeued(job: JobId): void {
    this.queue.remove(job);
    if (this.#passers !== this.queue) this.#passers.remove(job);
    this.passing.reservation.dequeued(job);
  }

  occupied(attempt: AttemptId): void {
    this.passing.occupied(attempt);
  }

  vacated(attempt: AttemptId): void {
    this.passing.reservation.vacated(attempt);
  }

  nodeChanged(node: NodeId): void {
    this.passing.reservation.nodesChanged();
    if (node !== NONE) return;
    this.queue.reclassify();
    if (this.#passers !== this.queue) this.#passers.reclassify();
  }

  pass(plan: Plan): void {
    const { passing } = this;
    const { passing: rule, preference, reason } = this.#ordering;
    let head = this.foremost();
    while (head !== NONE && !preference && plan.start(head, this.reasonFor(head)) === undefined)
      head = this.foremost();
    if (head === NONE || plan.isFull) return;

    const lowestTier = this.#passers.beginSearch();
    while (lowestTier < TIERS.length && head !== NONE && !plan.isFull) {
      const exemptTier = rule === "freely" ? this.view.jobs.tier[head] : TIERS.length;
      if (lowestTier < exemptTier) passing.protect(plan, head, exemptTier);
      else passing.protectNobody();
      if (rule === "never" && passing.exemptTier > 0) return;
      const job = this.#passers.nextCandidate(passing, preference);
      if (job === NONE) return;
      passing.offer(plan, this.#passers, job, preference ? reason : FITS);
      head = this.foremost();
    }
  }

  /** The job that is to start next, and for which room is kept if it cannot. */
  protected foremost(): JobId {
    return this.queue.head;
  }

  protected reasonFor(_foremost: JobId): Reason {
    return this.#ordering.reason;
  }
}

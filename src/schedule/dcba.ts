import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import type { Plan, PolicyContext, Schedule, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { limitOf, Passing } from "./passing.ts";
import { Queue } from "./queue.ts";

const IN_TURN = reason("queue-turn", "it was the longest job of the queue whose turn it was");
const CLOSEST_FIT = reason("closest-fit", "it came closest to filling the free CPUs");

class Mean {
  #sum = 0;
  #count = 0;

  get value(): number {
    return this.#count === 0 ? 0 : this.#sum / this.#count;
  }

  add(value: number): void {
    this.#sum += value;
    this.#count++;
  }
}

/** Natarajan's dynamic cloud backfilling: a queue of long jobs and one of short jobs take turns. */
class TwoQueues implements Schedule {
  readonly #view: View;
  readonly #passing: Passing;
  readonly #long: Queue;
  readonly #short: Queue;
  /** The paper does not say where long begins: we put it at the mean of the limits seen so far. */
  readonly #limits = new Mean();
  /** The paper's "maximum wait time": how long a queue keeps a turn that it cannot use. */
  readonly #runTimes = new Mean();
  #turn: Queue;
  #stuckSince = Infinity;
  readonly #width = (job: JobId): number => this.#view.jobs.cpus[job];

  constructor(view: View) {
    this.#view = view;
    this.#passing = new Passing(view);
    this.#turn = this.#long = new Queue(view);
    this.#short = new Queue(view);
  }

  queued(job: JobId): void {
    const seconds = limitOf(this.#view, job);
    if (this.#view.jobs.limitSeconds[job] > 0) this.#limits.add(seconds);
    (seconds > this.#limits.value ? this.#long : this.#short).add(job, -seconds, seconds);
  }

  dequeued(job: JobId): void {
    this.#long.remove(job);
    this.#short.remove(job);
    this.#passing.reservation.dequeued(job);
  }

  occupied(attempt: AttemptId): void {
    this.#passing.occupied(attempt);
  }

  vacated(attempt: AttemptId): void {
    this.#passing.reservation.vacated(attempt);
  }

  ended(attempt: AttemptId): void {
    const { start, end, hasRun } = this.#view.attempts;
    if (hasRun[attempt]) this.#runTimes.add(end[attempt] - start[attempt]);
  }

  nodeChanged(node: NodeId): void {
    this.#passing.reservation.nodesChanged();
    if (node === NONE) for (const queue of [this.#long, this.#short]) queue.reclassify();
  }

  pass(plan: Plan): void {
    const { now, liveAttempts } = this.#view;
    while (!plan.isFull && this.#long.size + this.#short.size > 0) {
      const turn = this.#turn;
      const other = turn === this.#long ? this.#short : this.#long;
      if (this.#topTier(other) > this.#topTier(turn)) {
        if (!this.#serve(plan, other, other) && !this.#serve(plan, turn, other)) return;
        continue;
      }
      if (this.#serve(plan, turn, turn)) {
        this.#turn = other;
        this.#stuckSince = Infinity;
      } else {
        this.#stuckSince = Math.min(this.#stuckSince, now);
        const turnEnds = this.#stuckSince + this.#runTimes.value;
        if (now < turnEnds && liveAttempts.length > 0) {
          if (other.size > 0) plan.wakeAt(turnEnds);
          return;
        }
        if (!this.#serve(plan, other, turn)) return;
      }
    }
  }

  #topTier(queue: Queue): number {
    return queue.size === 0 ? -1 : this.#view.jobs.tier[queue.head];
  }

  /** Starts one job of a queue. Lower tiers must not delay the first job of `foremost`. */
  #serve(plan: Plan, queue: Queue, foremost: Queue): boolean {
    const passing = this.#passing;
    const topTier = this.#topTier(foremost);
    if (this.#topTier(queue) === topTier && plan.start(queue.head, IN_TURN) === undefined) {
      return true;
    }
    if (queue.beginSearch() < topTier) passing.protect(plan, foremost.head, topTier);
    else passing.protectNobody();
    for (;;) {
      const job = queue.nextCandidate(passing, this.#width);
      if (job === NONE) return false;
      if (passing.offer(plan, queue, job, CLOSEST_FIT)) return true;
    }
  }
}

export function dcba({ view }: PolicyContext): Schedule {
  return new TwoQueues(view);
}

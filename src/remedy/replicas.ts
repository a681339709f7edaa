import { type AttemptId, type JobId, NONE, Trait } from "../core/jobs.ts";
import type { Plan, Remedy, View } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";
import { roomiestNode } from "./roomiest.ts";

/** A round tries to find room for so many replicas, in turn, and leaves the rest for the next. */
const TRIES_A_ROUND = 16;

export interface ReplicaRule {
  /** Why an attempt that has just been released deserves a replica, if it does. */
  reasonFor(job: JobId): Reason | undefined;
  /** Whether one is still wanted now that there is room. It is dropped if not. */
  isWanted?(original: AttemptId): boolean;
  /** Whether replicas must wait, for the present. */
  mustWait?(): boolean;
}

/** Starts a second copy of idempotent jobs, on other nodes, in the room that the schedule leaves. */
export class Replicas implements Remedy {
  readonly #view: View;
  readonly #rule: ReplicaRule;
  readonly #wanted = new Map<AttemptId, Reason>();

  constructor(view: View, rule: ReplicaRule) {
    this.#view = view;
    this.#rule = rule;
  }

  /** Asks for a replica of a live attempt. Only an idempotent job without one gets it. */
  want(attempt: AttemptId, why: Reason | undefined): void {
    if (why !== undefined && this.#mayCopy(attempt)) this.#wanted.set(attempt, why);
  }

  occupied(attempt: AttemptId): void {
    const { attempts } = this.#view;
    if (attempts.isCopy[attempt]) this.#wanted.delete(attempts.previous[attempt]);
    else if (this.#mayCopy(attempt))
      this.want(attempt, this.#rule.reasonFor(attempts.job[attempt]));
  }

  vacated(attempt: AttemptId): void {
    if (this.#wanted.size > 0) this.#wanted.delete(attempt);
  }

  afterSchedule(plan: Plan): void {
    if (this.#wanted.size === 0 || plan.isFull || this.#rule.mustWait?.()) return;
    let left = Math.min(this.#wanted.size, TRIES_A_ROUND);
    for (const [attempt, why] of this.#wanted) {
      this.#wanted.delete(attempt);
      if (this.#isSettled(attempt, why, plan)) continue;
      this.#wanted.set(attempt, why);
      if (--left <= 0) return;
    }
  }

  #mayCopy(attempt: AttemptId): boolean {
    const { jobs, attempts } = this.#view;
    const job = attempts.job[attempt];
    return (jobs.traits[job] & Trait.idempotent) !== 0 && jobs.liveCount[job] === 1;
  }

  /** False if the replica has to wait: for room, or to learn where its original is. */
  #isSettled(original: AttemptId, why: Reason, plan: Plan): boolean {
    const view = this.#view;
    const { attempts, cluster } = view;
    const job = attempts.job[original];
    if (attempts.isStopping[original] || this.#rule.isWanted?.(original) === false) return true;
    if (attempts.node[original] === NONE || !plan.fits(job)) return false;
    const isPlacedHere =
      !cluster.placesJobs && cluster.nodes.length > 1 && cluster.placementOf(original).length === 1;
    const node = isPlacedHere ? roomiestNode(view, plan, job, attempts.node[original]) : NONE;
    return !(isPlacedHere && node === NONE) && plan.start(job, why, node) !== "over-capacity";
  }
}

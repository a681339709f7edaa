import type { Proposal } from "../core/decisions.ts";
import { type AttemptId, type JobId, JobState, NONE, type NodeId, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { durationParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Remedy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { HOUR, MINUTE } from "../core/units.ts";
import { Alarms } from "./alarms.ts";
import { expectedSeconds, isUrgent } from "./attempts.ts";
import { BAD_NODE, ON_TRIAL } from "./bad-nodes.ts";

const LONGEST_REST_SECONDS = 12 * HOUR;
/** A trial may cost a wide job, so a small one is awaited for this many rests. */
const RESTS_BEFORE_TRIAL = 6;
/** A probe is chosen among so many of the jobs that were queued last. */
const CANDIDATES = 64;

/**
 * Finds out when an avoided node works again, after a rest that doubles each time that it does not.
 * It gets one small job; or, where that cannot be arranged, it is let back on trial.
 */
export class Probes implements Remedy {
  readonly #context: PolicyContext;
  readonly #firstRestSeconds: number;
  readonly #restSeconds = new Map<NodeId, number>();
  readonly #rests = new Alarms();
  /** Rested nodes, each with the time from which jobs have waited and none has suited it. */
  readonly #rested = new Map<NodeId, number>();
  readonly #queued = new Int32Array(CANDIDATES).fill(NONE);
  #queuedCount = 0;

  constructor(context: PolicyContext) {
    this.#context = context;
    this.#firstRestSeconds = Math.max(1, durationParameter(context, "avoid", 10 * MINUTE));
  }

  queued(job: JobId): void {
    this.#queued[this.#queuedCount++ % CANDIDATES] = job;
  }

  committed(decision: Proposal): void {
    if (decision.kind === "avoid" && decision.reason.code === BAD_NODE) this.#rest(decision.node);
  }

  ended(attempt: AttemptId): void {
    const { attempts, cluster } = this.#context.view;
    if (this.#restSeconds.size === 0 || attempts.outcome[attempt] !== OUTCOME_CODES.completed)
      return;
    for (const { node } of cluster.placementOf(attempt)) this.#restSeconds.delete(node);
  }

  beforeSchedule(plan: Plan): void {
    const { cluster, now } = this.#context.view;
    for (const node of this.#rests.takeDue(now)) {
      if (!this.#rested.has(node)) this.#rested.set(node, Infinity);
    }
    if (this.#rested.size > 0) {
      for (const node of this.#rested.keys()) {
        if (!cluster.isAvoided(node) || this.#tryOut(node, plan)) this.#rested.delete(node);
      }
    }
    this.#rests.askToWake(plan);
  }

  #rest(node: NodeId): void {
    const doubled = 2 * (this.#restSeconds.get(node) ?? 0);
    const seconds = Math.max(this.#firstRestSeconds, Math.min(LONGEST_REST_SECONDS, doubled));
    this.#restSeconds.set(node, seconds);
    this.#rested.delete(node);
    this.#rests.set(node, this.#context.view.now + seconds);
  }

  #tryOut(node: NodeId, plan: Plan): boolean {
    const { cluster, stateCounts, now } = this.#context.view;
    const restSeconds = this.#restSeconds.get(node) ?? this.#firstRestSeconds;
    const facts = { node: cluster.nodes[node].name, restSeconds };
    if (!cluster.placesJobs) {
      if (stateCounts[JobState.waiting] === 0 || !cluster.isUp(node)) return false;
      const job = this.#probeFor(node, plan);
      const why = reason("probe", "it tests {node}, which has rested for {restSeconds}", facts);
      if (job !== NONE && plan.start(job, why, node) === undefined) {
        this.#rest(node);
        return true;
      }
      const since = Math.min(now, this.#rested.get(node) ?? now);
      this.#rested.set(node, since);
      const trialTime = since + RESTS_BEFORE_TRIAL * restSeconds;
      this.#rests.set(node, trialTime);
      if (now < trialTime) return false;
    }
    const wording = "it has rested for {restSeconds}, and is back on trial";
    plan.propose({ kind: "trust", node, reason: reason(ON_TRIAL, wording, facts) });
    return true;
  }

  /** The cheapest waiting job that should complete, and that a failure would do little harm. */
  #probeFor(node: NodeId, plan: Plan): JobId {
    const { view, forecast } = this.#context;
    const { jobs } = view;
    let [best, lowestCost] = [NONE, Infinity];
    for (const job of this.#queued) {
      if (jobs.state[job] !== JobState.waiting || jobs.tries[job] > 0 || isUrgent(view, job))
        continue;
      if (jobs.traits[job] & Trait.neverRerun || !plan.fits(job, node)) continue;
      if (forecast.failureChance(job) > 0.5) continue;
      const cost = jobs.cpus[job] * (expectedSeconds(this.#context, job) || HOUR);
      if (cost < lowestCost) [best, lowestCost] = [job, cost];
    }
    return best;
  }
}

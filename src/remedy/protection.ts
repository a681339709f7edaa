import type { Proposal } from "../core/decisions.ts";
import { type AttemptId, type JobId, JobState } from "../core/jobs.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { numberParameter } from "../core/parameters.ts";
import type { PolicyContext, Remedy, RemedyPolicy } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { expectedSeconds, isInterruption, isUrgent, ranSeconds } from "./attempts.ts";
import { BAD_NODE } from "./bad-nodes.ts";
import { together } from "./joined.ts";
import { isOn } from "./node-odds.ts";
import { Replicas } from "./replicas.ts";
import { Takeovers } from "./takeovers.ts";

/** Fewer interruptions than this say too little of their rate to spend anything on. */
const LEAST_INTERRUPTIONS = 3;
const CRITICAL_OVER_HIGH = 8;

const WORTH_IT = "a replica, since it is urgent and has a {riskShare} chance of being interrupted";

/** How often attempts have been interrupted, for the time that they ran on each of their nodes. */
class Hazard implements Remedy {
  readonly #context: PolicyContext;
  #count = 0;
  #nodeSeconds = 0;

  constructor(context: PolicyContext) {
    this.#context = context;
  }

  ended(attempt: AttemptId): void {
    const { view } = this.#context;
    if (isInterruption(view.attempts.outcome[attempt])) this.#count++;
    this.#nodeSeconds += ranSeconds(view, attempt) * view.cluster.placementOf(attempt).length;
  }

  riskTo(job: JobId): number {
    if (this.#count < LEAST_INTERRUPTIONS) return 0;
    const { jobs, cluster } = this.#context.view;
    const nodeCount = Math.max(1, cluster.placementOf(jobs.lastAttempt[job]).length);
    const nodeSeconds = nodeCount * expectedSeconds(this.#context, job);
    return -Math.expm1((-this.#count * nodeSeconds) / this.#nodeSeconds) || 0;
  }
}

/**
 * Protects urgent jobs. Taking over from lesser work wastes nothing, so each gets that. A replica
 * wastes a whole run, so it must be expected to save delay that is worth more.
 */
export const protectUrgent: RemedyPolicy = (context) => {
  const { view } = context;
  const { jobs, attempts } = view;
  const highWorth = numberParameter(context, "urgency", 16);
  const gpuCost = numberParameter(context, "gpu-cost", 20);
  const hazard = new Hazard(context);

  function ifWorthIt(job: JobId, riskShare: number): Reason | undefined {
    const worth = highWorth * (jobs.tier[job] === TIER_CODES.critical ? CRITICAL_OVER_HIGH : 1);
    // An interruption sets a job back by half of its run, on average.
    const isWorthIt = (riskShare * worth) / 2 > jobs.cpus[job] + gpuCost * jobs.gpus[job];
    return isWorthIt ? reason("replica", WORTH_IT, { riskShare }) : undefined;
  }

  const replicas = new Replicas(view, {
    reasonFor: (job) => (isUrgent(view, job) ? ifWorthIt(job, hazard.riskTo(job)) : undefined),
    mustWait: () => view.stateCounts[JobState.waiting] > 0,
    // A replica that starts late is itself behind by that much.
    isWanted: (original) =>
      !(
        view.now - attempts.start[original] >
        expectedSeconds(context, attempts.job[original]) / 2
      ) || !attempts.hasRun[original],
  });

  function committed(decision: Proposal): void {
    if (decision.kind !== "avoid" || decision.reason.code !== BAD_NODE) return;
    const riskShare = Number(decision.reason.facts?.chanceShare);
    for (const attempt of Array.from(view.liveAttempts)) {
      const job = attempts.job[attempt];
      const isExposed = isUrgent(view, job) && isOn(view, attempt, decision.node);
      if (isExposed) replicas.want(attempt, ifWorthIt(job, riskShare));
    }
  }

  const takeovers = new Takeovers(view, () => view.cluster.nodes.keys());
  return together([hazard, replicas, { committed }, takeovers]);
};

import type { Proposal } from "../../core/decisions.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";

/** Oldest first. */
export function attemptsOf({ jobs, attempts }: View, job: JobId): AttemptId[] {
  const found: AttemptId[] = [];
  for (let one = jobs.lastAttempt[job]; one !== NONE; one = attempts.previous[one]) found.push(one);
  return found.reverse();
}

/** None, for a proposal about a node. */
export function jobsOf({ attempts }: View, proposal: Proposal): readonly JobId[] {
  if ("jobs" in proposal) return proposal.jobs;
  if ("job" in proposal) return [proposal.job];
  return "attempt" in proposal ? [attempts.job[proposal.attempt]] : [];
}

import { AttemptState } from "../core/attempts.ts";
import { type AttemptId, type JobId, JobState, NONE } from "../core/jobs.ts";
import { OUTCOME_CODES, TIER_CODES } from "../core/outcome.ts";
import type { PolicyContext, View } from "../core/policies.ts";

const MEDIAN = { quantile: 0.5 };

/** Whether an outcome is the cluster's doing, and says nothing against the job. */
export function isInterruption(outcome: number): boolean {
  return (
    outcome === OUTCOME_CODES["node-failure"] ||
    outcome === OUTCOME_CODES.preempted ||
    outcome === OUTCOME_CODES.lost
  );
}

export function ranSeconds({ attempts }: View, attempt: AttemptId): number {
  return attempts.end[attempt] - attempts.start[attempt];
}

/** How many of a job's attempts pass a test, of those since a person last had it run afresh. */
export function countTries(
  { jobs, attempts }: View,
  job: JobId,
  counts: (outcome: number, attempt: AttemptId) => boolean,
): number {
  let count = 0;
  let attempt = jobs.lastAttempt[job];
  for (let left = jobs.tries[job]; left > 0 && attempt !== NONE; left--) {
    if (counts(attempts.outcome[attempt], attempt)) count++;
    attempt = attempts.previous[attempt];
  }
  return count;
}

/** The attempt that a cluster has queued for a job and not yet started, or NONE. */
export function queuedAttempt({ jobs, attempts, cluster }: View, job: JobId): AttemptId {
  // An attempt that Forestall placed starts at once, whether or not that has been reported.
  if (!cluster.placesJobs) return NONE;
  const attempt = jobs.lastAttempt[job];
  const isReleased =
    jobs.state[job] === JobState.active && attempts.state[attempt] === AttemptState.released;
  return isReleased && !attempts.isStopping[attempt] ? attempt : NONE;
}

/** Whether a job is still to run, and has no attempt at present. */
export function isIdle({ jobs }: View, job: JobId): boolean {
  return jobs.state[job] <= JobState.deferred || jobs.state[job] === JobState.held;
}

export function isUrgent({ jobs }: View, job: JobId): boolean {
  return jobs.tier[job] >= TIER_CODES.high;
}

/** How long the job will probably run; NaN if nothing says. */
export function expectedSeconds({ view, forecast }: PolicyContext, job: JobId): number {
  return forecast.runSeconds(job, MEDIAN) || view.jobs.limitSeconds[job] || NaN;
}

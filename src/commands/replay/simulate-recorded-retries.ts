import type { Arrivals } from "../../backend/simulated/arrivals.ts";
import { nextRowOf, type RecordedJobs } from "../../backend/simulated/recorded-jobs.ts";
import { retry } from "../../core/decisions.ts";
import { fillRequest } from "../../core/history-request.ts";
import { type JobId, jobRequest, NONE } from "../../core/jobs.ts";
import type { RemedyPolicy } from "../../core/policies.ts";
import { reason } from "../../core/reason.ts";

const AS_RECORDED = reason("recorded-retry", "the history records a retry");

/** Stands for the people of a history where no remedy acts: they retry as they really did. */
export function recordedRetries(jobs: RecordedJobs, arrivals: Arrivals): RemedyPolicy {
  const reachedRows = new Map<JobId, number>();
  const request = jobRequest();
  arrivals.liftCaps();
  return ({ view }) => ({
    afterFailure(attempt) {
      const job = view.attempts.job[attempt];
      const row = nextRowOf(jobs, reachedRows.get(job) ?? jobs.firstRows[job]);
      if (row === NONE) return undefined;
      reachedRows.set(job, row);
      const { cpus, memoryBytes, limitSeconds } = fillRequest(jobs.history, row, request);
      return retry(
        { cpus, memoryBytes, limitSeconds, notBefore: arrivals.timeOf(row) },
        AS_RECORDED,
      );
    },
  });
}

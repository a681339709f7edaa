import { textAt } from "../../core/history.ts";
import type { JobId } from "../../core/jobs.ts";
import { addUnder } from "../../core/lists.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { RecordedJobs } from "./recorded-jobs.ts";
import type { Truth } from "./truth.ts";

/**
 * The gates that each job is a member of. Each distinct `after` is one gate, named by its code.
 * A job that ran although another failed did not need that one to complete.
 */
export function gatesByJob(
  { history, firstRows }: RecordedJobs,
  truth: Truth,
): Map<JobId, number[]> {
  const gates = new Map<JobId, number[]>();
  if (history.after.labels.size <= 1) return gates;
  const jobsById = new Map<string, JobId>();
  firstRows.forEach((row, job) => {
    const id = textAt(history.job, row);
    if (truth.ending[job] === OUTCOME_CODES.completed && !jobsById.has(id)) jobsById.set(id, job);
  });
  for (let gate = 1; gate < history.after.labels.size; gate++) {
    for (const id of JSON.parse(history.after.labels.label(gate)) as string[]) {
      const member = jobsById.get(id);
      if (member !== undefined) addUnder(gates, member, gate);
    }
  }
  return gates;
}

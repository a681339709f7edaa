import type { QueuedJob } from "../../backend/slurm/watch/census.ts";
import { type History, textAt } from "../../core/history.ts";
import { fillRequest } from "../../core/history-request.ts";
import { type JobRequest, jobRequest } from "../../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../../core/outcome.ts";

/** One attempt as the queue or the accounting shows it. A time that has not come is NaN. */
export interface Sighting {
  readonly id: string;
  readonly request: JobRequest;
  readonly submit: number;
  readonly start: number;
  readonly nodes: readonly string[];
  readonly ending?: {
    readonly at: number;
    readonly outcome: Outcome;
    readonly exitCode?: number;
    readonly peakMemoryBytes?: number;
    readonly cpuSeconds?: number;
  };
}

export function liveSighting(job: QueuedJob): Sighting {
  const { id, submit, start, nodes, user, account, name } = job;
  const request = jobRequest({
    ...{ user, account, name, queue: job.partition },
    cpus: job.cpus || 1,
    memoryBytes: job.memoryBytes || 0,
    gpus: job.gpus || 0,
    nodeCount: job.nodeCount || 0,
    limitSeconds: job.limitSeconds || 0,
  });
  return { id, request, submit, start, nodes };
}

/** The attempts of a history that have ended, in the order in which they did. */
export function endedSightings(history: History): Sighting[] {
  const { submit, start, end, outcome } = history;
  // The queue knows no extra columns, so a forecast must not learn to lean on them.
  const plain = { ...history, extras: [] };
  const rows = [...outcome.keys()].filter(
    // A range of tasks that were cancelled unstarted is no one job.
    (row) =>
      outcome[row] !== OUTCOME_CODES.unfinished &&
      end[row] > 0 &&
      !textAt(history.job, row).includes("["),
  );
  return rows
    .sort((one, other) => end[one] - end[other])
    .map((row) => ({
      id: textAt(history.job, row),
      request: fillRequest(plain, row, jobRequest()),
      submit: submit[row] || end[row],
      start: start[row],
      nodes: textAt(history.nodes, row).split(",").filter(Boolean),
      ending: {
        at: end[row],
        outcome: OUTCOMES[outcome[row]],
        exitCode: history.exitCode[row],
        peakMemoryBytes: history.peakMemoryBytes[row],
        cpuSeconds: history.cpuSeconds[row],
      },
    }));
}

import { type History, historyFrom, type TextColumn } from "../../core/history.ts";
import { textColumnOf } from "../../core/history-rows.ts";
import { type AttemptId, NONE, Trait } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";

/** The attempts that a simulation made, under the ids and names of the history that it replayed. */
export function simulatedHistory(view: View, source: History, rowOfJob: Int32Array): History {
  const { jobs, attempts, cluster } = view;
  const length = attempts.count;
  const rows = Int32Array.from({ length }, (_, attempt) => rowOfJob[attempts.job[attempt]]);
  const column = (valueAt: (attempt: AttemptId) => number): Float64Array =>
    Float64Array.from({ length }, (_, attempt) => valueAt(attempt));
  const named = (sizes: ArrayLike<number>): Float64Array =>
    column((attempt) => sizes[attempt] || NaN);
  const recorded = (values: Float64Array): Float64Array =>
    column((attempt) => values[rows[attempt]]);
  const recordedText = ({ codes, labels }: TextColumn): TextColumn => ({
    codes: rows.map((row) => codes[row]),
    labels,
  });

  const numbers = new Float64Array(length);
  const madeByCode = new Int32Array(source.job.labels.size);
  for (let attempt = 0; attempt < length; attempt++) {
    numbers[attempt] = ++madeByCode[source.job.codes[rows[attempt]]];
  }
  const nodesOf = (attempt: AttemptId): string =>
    cluster
      .placementOf(attempt)
      .map(({ node }) => cluster.nodes[node].name)
      .join(",");
  const eligibleAt = (attempt: AttemptId): number =>
    attempts.previous[attempt] === NONE || attempts.isCopy[attempt]
      ? NaN
      : attempts.end[attempts.previous[attempt]];

  return historyFrom({
    cluster: recordedText(source.cluster),
    job: recordedText(source.job),
    user: recordedText(source.user),
    account: recordedText(source.account),
    name: recordedText(source.name),
    queue: recordedText(source.queue),
    after: recordedText(source.after),
    nodes: cluster.nodes.length > 1 ? textColumnOf(length, nodesOf) : undefined,
    attempt: numbers,
    priority: recorded(source.priority),
    tier: column((attempt) => jobs.tier[attempts.job[attempt]]),
    submit: column((attempt) => jobs.submit[attempts.job[attempt]]),
    eligible: column(eligibleAt),
    start: column((attempt) => (attempts.hasRun[attempt] ? attempts.start[attempt] : NaN)),
    end: column((attempt) => attempts.end[attempt]),
    cpus: named(attempts.cpus),
    memoryBytes: named(attempts.memoryBytes),
    limitSeconds: named(attempts.limitSeconds),
    gpus: recorded(source.gpus),
    diskBytes: recorded(source.diskBytes),
    nodeCount: recorded(source.nodeCount),
    tasks: recorded(source.tasks),
    idempotent: column((attempt) => jobs.traits[attempts.job[attempt]] & Trait.idempotent),
    peakMemoryBytes: named(attempts.peakMemoryBytes),
    outcome: Uint8Array.from({ length }, (_, attempt) => attempts.outcome[attempt]),
    hasDates: source.hasDates,
    capacity: source.capacity,
  });
}

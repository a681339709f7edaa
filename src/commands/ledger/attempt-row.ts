import { AttemptState, Sign } from "../../core/attempts.ts";
import type { HistoryRow } from "../../core/history-rows.ts";
import { type AttemptId, NONE, Trait } from "../../core/jobs.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import type { Ledger } from "./ledger.ts";

const ifNamed = (size: number): number | undefined => (size > 0 ? size : undefined);

/** An attempt as a row of the attempts table. */
export function attemptRow(ledger: Ledger, attempt: AttemptId): HistoryRow {
  const { jobs, attempts, cluster } = ledger.view;
  const job = attempts.job[attempt];
  const { request } = ledger.specs[job];
  const note = ledger.notes[attempt];
  const previous = attempts.previous[attempt];
  const hasEnded = attempts.state[attempt] === AttemptState.ended;
  const after = ledger.latestDependencies(job).map((other) => ledger.nameOf(other));
  const start = attempts.hasRun[attempt] ? attempts.start[attempt] : undefined;
  // A later attempt is asked for when the one before it ends, unless it is a copy of that one.
  const askedAt = previous === NONE ? jobs.submit[job] : attempts.end[previous] || note.releasedAt;
  return {
    job: ledger.nameOf(job),
    attempt: note.number,
    user: request.user,
    account: request.account,
    name: request.name,
    queue: request.queue,
    tier: jobs.tier[job],
    submit: Math.min(askedAt, note.releasedAt, start ?? Infinity),
    start,
    end: hasEnded ? attempts.end[attempt] : undefined,
    cpus: attempts.cpus[attempt],
    memoryBytes: ifNamed(attempts.memoryBytes[attempt]),
    gpus: ifNamed(attempts.gpus[attempt]),
    nodeCount: ifNamed(jobs.nodeCount[job]),
    limitSeconds: ifNamed(attempts.limitSeconds[attempt]),
    after: after.length > 0 ? JSON.stringify(after) : undefined,
    idempotent: jobs.traits[job] & Trait.idempotent ? 1 : 0,
    peakMemoryBytes: ifNamed(attempts.peakMemoryBytes[attempt]),
    cpuSeconds: ifNamed(attempts.cpuSeconds[attempt]),
    nodes: cluster
      .placementOf(attempt)
      .map(({ node }) => cluster.nodes[node].name)
      .join(","),
    exitCode: note.exitCode,
    hiddenFailure: attempts.signs[attempt] & Sign.hiddenFailure ? 1 : undefined,
    outcome: OUTCOMES[attempts.outcome[attempt]],
  };
}

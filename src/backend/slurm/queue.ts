import { basename, dirname } from "node:path";
import { askSlurm, type CallOptions, ownUserId, rowsOf } from "./commands.ts";
import type { Placement } from "./settings.ts";

/** A job, or one task of an array, as squeue shows it. */
export interface QueueRow extends Placement {
  /** The array's id, or the job's own. */
  readonly jobId: string;
  /** 0 for a job that is no array. */
  readonly index: number;
  readonly state: string;
  readonly reason: string;
  readonly endAt: number;
  /** As asked for: per node or per CPU. */
  readonly memory: string;
  readonly limit: string;
  readonly nodes: string;
  /** Which of this batch's submissions it belongs to, if any. */
  readonly submission?: string;
}

const FORMAT = "%F|%K|%T|%r|%e|%m|%l|%N|%P|%a|%q|%o";

const ENDED_STATES: ReadonlySet<string> = new Set([
  "BOOT_FAIL",
  "CANCELLED",
  "COMPLETED",
  "DEADLINE",
  "FAILED",
  "NODE_FAIL",
  "OUT_OF_MEMORY",
  "PREEMPTED",
  "TIMEOUT",
]);

/** A job that is COMPLETING has not ended: its processes may still be there. */
export function hasEnded(state: string): boolean {
  return ENDED_STATES.has(state);
}

/**
 * All of the user's jobs that the controller remembers, in one query. Ours are known by the path
 * of their script, which leaves name and comment to the user and outlasts a reused job id.
 */
export async function listQueue(scriptsFolder: string, call: CallOptions): Promise<QueueRow[]> {
  const args = ["--all", "--array", "--noheader", "--noconvert", "--states=all"];
  const query = [`--user=${ownUserId()}`, `--format=${FORMAT}`];
  return rowsOf(await askSlurm("squeue", [...args, ...query], call)).map((fields) => {
    const [jobId, index, state, reason, end, memory, limit, nodes, partition, account, qos] =
      fields;
    const script = fields.slice(FORMAT.split("|").length - 1).join("|");
    const submission = dirname(script) === scriptsFolder ? basename(script, ".sh") : undefined;
    const numbers = { index: Number(index) || 0, endAt: Number(end) };
    return {
      jobId,
      state,
      reason,
      memory,
      limit,
      nodes,
      partition,
      account,
      qos,
      submission,
      ...numbers,
    };
  });
}

/** Reasons for waiting that only a change to the job, or to the site, can remove. */
const DEAD_END =
  /^(Partition(TimeLimit|Config)|BadConstraints|DependencyNeverSatisfied|MaxMemPerLimit|(Account|QOS)NotAllowed|QOSMin\w+|(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?)$/;

export function isDeadEnd({ reason, partition }: QueueRow): boolean {
  // A job in several partitions shows the reason of only one.
  return DEAD_END.test(reason) && !partition.includes(",");
}

export function isHeld({ reason }: QueueRow): boolean {
  return /held/i.test(reason);
}

/** Slurm holds a job that it failed to launch, which is no person's doing. */
export function failedToLaunch({ reason }: QueueRow): boolean {
  return /(launch|env retrieval) failed/i.test(reason);
}

/** Why a job waits, unless it only waits for its turn. */
export function waitingNote(row: QueueRow): string {
  if (row.state === "SUSPENDED") return "Slurm has suspended it";
  if (row.state !== "PENDING" || /^(None|Priority|Resources|JobArrayTaskLimit)$/.test(row.reason)) {
    return "";
  }
  return isHeld(row)
    ? `it is held in Slurm (${row.reason}); scontrol release lets it go`
    : `Slurm's reason: ${row.reason}`;
}

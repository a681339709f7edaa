import { askSlurm, type CallOptions, rowsOf } from "../commands.ts";
import { hasEnded } from "../queue.ts";
import { freshDelimiter } from "../sacct/delimiter.ts";
import { expandNodes } from "../sacct/node-list.ts";
import { parseSlurmSeconds, parseTres, type Tres } from "../sacct/values.ts";

/** Anyone's job that the controller remembers. Sizes are for the whole job, and NaN is unknown. */
export interface QueuedJob extends Tres {
  /** As sacct writes it: `12`, `12_7` or `12+0`. */
  readonly id: string;
  readonly state: string;
  readonly hasEnded: boolean;
  readonly submit: number;
  /** NaN while it waits, when Slurm shows only a guess. */
  readonly start: number;
  readonly limitSeconds: number;
  readonly nodes: readonly string[];
  readonly user: string;
  readonly account: string;
  readonly partition: string;
  /** Whether it is a batch job whose owner lets it be requeued. */
  readonly mayRequeue: boolean;
  readonly comment: string;
  readonly name: string;
}

const FIELDS = [
  ...["JobArrayID", "State", "SubmitTime", "StartTime", "TimeLimit", "tres-alloc", "NodeList"],
  ...["UserName", "Account", "Partition", "Requeue", "BatchFlag", "Comment", "Name"],
];

function queuedJob(cells: readonly string[]): QueuedJob {
  const [id, state, submit, start, limit, resources, nodes, user, account, partition] = cells;
  const [requeue, batch, comment, name] = cells.slice(-4);
  return {
    ...parseTres(resources),
    ...{ state, user, partition, comment, name },
    id: id.trim(),
    account: account === "(null)" ? "" : account,
    hasEnded: hasEnded(state),
    submit: Number(submit),
    start: nodes === "" || state === "PENDING" ? NaN : Number(start),
    limitSeconds: parseSlurmSeconds(limit),
    nodes: expandNodes(nodes),
    mayRequeue: requeue === "1" && batch !== "0",
  };
}

/** Every job that waits or runs, in one query. Given an id, that job even if it has just ended. */
export async function listJobs(call: CallOptions, id?: string): Promise<QueuedJob[]> {
  const delimiter = freshDelimiter();
  const format = `--Format=${FIELDS.map((field) => `${field}:0${delimiter}`).join(",")}`;
  const which = id === undefined ? [] : ["--states=all", `--jobs=${id}`];
  const output = await askSlurm(
    "squeue",
    ["--all", "--array", "--noheader", "--noconvert", format, ...which],
    call,
  );
  // A name or a comment may hold line breaks, so rows are told by counting cells.
  const cells = output.split(delimiter);
  return Array.from({ length: Math.floor(cells.length / FIELDS.length) }, (_, row) =>
    queuedJob(cells.slice(row * FIELDS.length, (row + 1) * FIELDS.length)),
  );
}

/** Slurm takes a node `down` by itself, but only a person or a site's script lifts a drain. */
export type NodeStanding = "in-service" | "drained" | "down";

export async function listNodes(call: CallOptions): Promise<Map<string, NodeStanding>> {
  const listing = await askSlurm(
    "sinfo",
    ["--all", "--Node", "--noheader", "--format=%N|%T"],
    call,
  );
  const standingOf = (state: string): NodeStanding =>
    /drain|fail/.test(state)
      ? "drained"
      : /^(down|future|inval)/.test(state)
        ? "down"
        : "in-service";
  return new Map(rowsOf(listing).map(([name, state]) => [name, standingOf(state)]));
}

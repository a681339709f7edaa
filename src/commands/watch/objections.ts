import type { QueuedJob } from "../../backend/slurm/watch/census.ts";
import type { Exemption } from "./options.ts";
import type { Sighting } from "./sightings.ts";
import type { Wish } from "./wishes.ts";

/** An owner puts this in a job's comment to have it left alone. */
export const KEEP_MARK: string = "forestall:keep";

/** The exemption that covers a wish. One for a node covers the jobs on it too. */
export function exemptionFor(wish: Wish, exemptions: readonly Exemption[]): Exemption | undefined {
  const valuesOf = (field: Exemption["field"]): readonly string[] => {
    if (wish.action === "drain")
      return field === "node" ? [wish.node] : wish.partitions.filter(() => field === "partition");
    const { nodes, request } = wish.attempt.seen;
    if (field === "node") return nodes;
    return field === "partition" ? request.queue.split(",") : [request[field]];
  };
  return exemptions.find(({ field, pattern }) =>
    valuesOf(field).some((value) => pattern.test(value)),
  );
}

/** Why a job that ran out of memory is not ours to requeue, given how Slurm has it now. */
export function objectionToRequeue(seen: Sighting, job: QueuedJob): string | undefined {
  if (job.start !== seen.start || !job.hasEnded) return "someone has requeued it already";
  if (job.state === "CANCELLED") return "someone cancelled it";
  if (job.comment.includes(KEEP_MARK)) return `its comment says ${KEEP_MARK}`;
  return job.mayRequeue ? undefined : "it is interactive, or was submitted with --no-requeue";
}

/** Why a job is not ours to stop. `limitSeconds` is what it had when the remedy decided. */
export function objectionToStop(job: QueuedJob, limitSeconds: number): string | undefined {
  if (job.state !== "RUNNING") return `it is ${job.state.toLowerCase()}`;
  if (job.comment.includes(KEEP_MARK)) return `its comment says ${KEEP_MARK}`;
  return (job.limitSeconds || 0) === limitSeconds
    ? undefined
    : "someone has changed its time limit";
}

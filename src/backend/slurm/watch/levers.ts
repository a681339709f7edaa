import { MIB } from "../../../core/units.ts";
import { askSlurm, type CallOptions } from "../commands.ts";
import type { Site } from "../site.ts";
import { rulesFor } from "../site-rules.ts";
import { listJobs, listNodes, type NodeStanding, type QueuedJob } from "./census.ts";

/** What an operator can look up and do. A call that Slurm refuses throws a `SurroundingsError`. */
export interface Levers {
  /** The job as the controller has it now, unless it has been forgotten. */
  inspect(id: string): Promise<QueuedJob | undefined>;
  standingOf(node: string): Promise<NodeStanding | undefined>;
  /** The most memory with which the job could still start in its partition. */
  mostMemoryBytes(job: QueuedJob): number;
  requeue(job: QueuedJob, memoryBytes: number): Promise<void>;
  drain(node: string, why: string): Promise<void>;
  /** Writes into the job's own output. A signal would kill most jobs. */
  warn(id: string, message: string): Promise<void>;
  cancel(id: string): Promise<void>;
}

export function slurmLevers(site: Site, call: CallOptions): Levers {
  const control = async (...args: string[]): Promise<void> => {
    await askSlurm("scontrol", args, call);
  };
  return {
    async inspect(id) {
      const jobs = await listJobs(call, id).catch((error: Error) => {
        if (/invalid job id/i.test(error.message)) return [];
        throw error;
      });
      return jobs.find((job) => job.id === id);
    },
    standingOf: async (node) => (await listNodes(call)).get(node),
    mostMemoryBytes({ partition, account, nodeCount }) {
      const { ceilings, largestMemoryBytes } = rulesFor(site, { partition, account, qos: "" });
      return Math.min(largestMemoryBytes, ceilings.memoryPerNodeBytes.most) * (nodeCount || 1);
    },
    async requeue({ id, nodeCount }, memoryBytes) {
      // Slurm keeps a requeued job back for two minutes, so it cannot start before the change.
      await control("requeue", id);
      const megabytes = Math.ceil(memoryBytes / (nodeCount || 1) / MIB);
      await control("update", `JobId=${id}`, `MinMemoryNode=${megabytes}`);
      await control("update", `JobId=${id}`, "StartTime=now");
    },
    drain: (node, why) => control("update", `NodeName=${node}`, "State=DRAIN", `Reason=${why}`),
    warn: (id, message) => control("notify", id, message),
    async cancel(id) {
      await askSlurm("scancel", ["--state=RUNNING", id], call);
    },
  };
}

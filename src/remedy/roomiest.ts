import { type JobId, NONE, type NodeId } from "../core/jobs.ts";
import type { Plan, View } from "../core/policies.ts";

/** How many times over a node has the job's CPUs and memory free: the smaller of the two ratios. */
export function roomRatio({ cluster, jobs }: View, job: JobId, node: NodeId): number {
  const { cpus, memoryBytes } = cluster.placesJobs ? cluster.nodes[node] : freeOn(cluster, node);
  return Math.min(
    cpus / jobs.cpus[job],
    jobs.memoryBytes[job] ? memoryBytes / jobs.memoryBytes[job] : Infinity,
  );
}

function freeOn(
  { freeByNode }: View["cluster"],
  node: NodeId,
): { cpus: number; memoryBytes: number } {
  return { cpus: freeByNode.cpus[node], memoryBytes: freeByNode.memoryBytes[node] };
}

/** Of the sound nodes on which the job could start now, the one with most room; or NONE. */
export function roomiestNode(view: View, plan: Plan, job: JobId, except: NodeId = NONE): NodeId {
  const { cluster } = view;
  let [best, bestRatio] = [NONE, 0];
  for (let node = 0; node < cluster.nodes.length; node++) {
    const ratio = roomRatio(view, job, node);
    if (!(ratio > bestRatio) || node === except || cluster.isAvoided(node)) continue;
    if (cluster.admits(node, job) && plan.fits(job, node)) [best, bestRatio] = [node, ratio];
  }
  return best;
}

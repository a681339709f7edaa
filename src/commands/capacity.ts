import { InputError } from "../core/errors.ts";
import type { NodeSpec, Resources } from "../core/nodes.ts";

export interface CapacityOptions extends Partial<Resources> {
  /** The path of a file that describes nodes and partitions. */
  readonly cluster?: string;
}

export function totalOf(nodes: readonly NodeSpec[]): Resources {
  const sum = (resource: keyof Resources): number =>
    nodes.reduce((total, node) => total + node[resource], 0);
  return { cpus: sum("cpus"), memoryBytes: sum("memoryBytes"), gpus: sum("gpus") };
}

/**
 * The nodes that the user asked for, or else `fallback`. Any of `cpus`, `memoryBytes` and `gpus`
 * makes one pool, which has as much of the others as all of `fallback` has.
 */
export async function nodesFrom(
  { cpus, memoryBytes, gpus, cluster }: CapacityOptions,
  fallback: readonly NodeSpec[],
): Promise<NodeSpec[]> {
  const isPool = (cpus ?? memoryBytes ?? gpus) !== undefined;
  if (cluster !== undefined) {
    if (isPool) {
      throw new InputError("--cluster gives the capacity. Leave out --cpus, --memory and --gpus.");
    }
    const { readClusterFile } = await import("../batch/cluster-file.ts");
    return readClusterFile(cluster);
  }
  if (!isPool) return [...fallback];
  const total = totalOf(fallback);
  const pool: NodeSpec = {
    name: fallback.length === 1 ? fallback[0].name : "pool",
    cpus: cpus ?? total.cpus,
    memoryBytes: memoryBytes ?? total.memoryBytes,
    gpus: gpus ?? total.gpus,
  };
  if (pool.cpus > 0 && pool.memoryBytes > 0 && pool.gpus >= 0) return [pool];
  throw new InputError("No job could run on that. Give --cpus and --memory above zero.");
}

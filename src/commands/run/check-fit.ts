import type { Backend } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { formatSize } from "../../core/units.ts";
import { NodeShapes } from "../../engine/node-shapes.ts";

/** Refuses a job that these nodes could never hold. */
export function checkFit(specs: readonly JobSpec[], nodes: readonly NodeSpec[]): void {
  const shapes = new NodeShapes(nodes);
  const misfit = specs.find(({ request }) => !shapes.hold(request));
  if (misfit === undefined) return;

  const { cpus, memoryBytes, gpus, nodeCount } = misfit.request;
  const count = Math.max(1, nodeCount);
  const most = (resource: "cpus" | "memoryBytes" | "gpus"): number =>
    nodes.reduce((largest, node) => Math.max(largest, node[resource] * count), 0);
  const shortfalls: [boolean, string, string][] = [
    [
      count > nodes.length,
      `${count} nodes, and there are ${nodes.length}`,
      "Lower its nodes, or run it with --on slurm",
    ],
    [
      cpus > most("cpus"),
      `${cpus} CPUs, and there are ${most("cpus")}`,
      "Lower its cpus, or raise --cpus",
    ],
    [
      memoryBytes > most("memoryBytes"),
      `${formatSize(memoryBytes)} of memory, and there is ${formatSize(most("memoryBytes"))}`,
      "Lower its memory, or raise --memory",
    ],
    [
      gpus > most("gpus"),
      `${gpus} GPUs, and there are ${most("gpus")}`,
      "Lower its gpus, or raise --gpus",
    ],
    [true, "more than any one node has at once", "Lower its cpus, memory or gpus"],
  ];
  const [, needs, fix] = shortfalls.filter(([isShort]) => isShort)[0];
  throw new InputError(`${misfit.place}: ${misfit.key} can never fit: it needs ${needs}. ${fix}.`);
}

/** The jobs as this backend would run them, or an error for one that it never could. */
export async function fitJobs(
  backend: Backend,
  jobs: readonly JobSpec[],
): Promise<readonly JobSpec[]> {
  const fitted = (await backend.fit?.(jobs)) ?? jobs;
  if (backend.abilities.has("place")) checkFit(fitted, backend.nodes);
  return fitted;
}

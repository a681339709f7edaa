import { InputError } from "../../core/errors.ts";
import { type JobRequest, jobRequest, Trait } from "../../core/jobs.ts";
import { gpusInGres, parseLimit, parseMemory } from "./option-values.ts";
import { type SbatchOptions, textOf, without } from "./options.ts";
import type { MemoryUnit } from "./settings.ts";

export const MEMORY_OPTIONS: readonly MemoryUnit["option"][] = [
  "mem",
  "mem-per-cpu",
  "mem-per-gpu",
];

/** Reads `4`, the least of `2-4`, or the count in `a100:2`. An option that is absent is 0. */
function countOf(options: SbatchOptions, name: string): number {
  const text = textOf(options, name);
  if (text === undefined) return 0;
  const count = /^(?:[a-z][\w.-]*:)?(\d{1,9})(?:[-,:]\d+)*$/i.exec(text)?.[1];
  if (count !== undefined) return Number(count);
  // Only a GPU may be named by its type alone.
  if (name.startsWith("gpus") && /^[a-z]/i.test(text)) return 1;
  throw new InputError(`"${text}" is not a count for --${name}. Write a whole number.`);
}

function traitsOf(options: SbatchOptions): number {
  if (options["no-requeue"]) return Trait.neverRerun;
  // A script that asks to be warned and to be requeued is written to continue from saved work.
  return options.requeue && options.signal ? Trait.checkpoint : 0;
}

/** As on sbatch's command line, an option also displaces those that it contradicts. */
export function overrule(options: SbatchOptions, overruling: SbatchOptions): SbatchOptions {
  const rivals = [MEMORY_OPTIONS, ["requeue", "no-requeue"]];
  const displaced = rivals.filter((names) => names.some((name) => name in overruling)).flat();
  return { ...without(options, displaced), ...overruling };
}

/** The whole job's size, from sbatch's options per task, per node and per GPU. */
export function requestInOptions(options: SbatchOptions): {
  request: JobRequest;
  memoryUnit?: MemoryUnit;
} {
  const count = (name: string): number => countOf(options, name);
  const tasksPerNode = count("ntasks-per-node");
  const nodes = count("nodes") || (tasksPerNode && Math.ceil(count("ntasks") / tasksPerNode)) || 1;
  const tasks = count("ntasks") || nodes * (tasksPerNode || 1);
  const gpus =
    count("gpus") ||
    tasks * count("gpus-per-task") ||
    nodes * (count("gpus-per-node") || gpusInGres(textOf(options, "gres") ?? ""));
  const cpus = gpus * count("cpus-per-gpu") || tasks * (count("cpus-per-task") || 1);

  const option = MEMORY_OPTIONS.find((name) => name in options);
  const unitCounts = { mem: nodes, "mem-per-cpu": cpus, "mem-per-gpu": gpus || 1 };
  const memoryUnit = option && { option, count: unitCounts[option] };
  const mayScatter = tasks > 1 && !("nodes" in options) && tasksPerNode === 0;
  const request = jobRequest({
    account: textOf(options, "account") ?? "",
    queue: textOf(options, "partition") ?? "",
    cpus,
    gpus,
    tasks,
    nodeCount: mayScatter ? 0 : nodes,
    memoryBytes: memoryUnit
      ? parseMemory(String(options[memoryUnit.option])) * memoryUnit.count
      : 0,
    limitSeconds: parseLimit(textOf(options, "time") ?? "0"),
    traits: traitsOf(options),
  });
  return { request, memoryUnit };
}

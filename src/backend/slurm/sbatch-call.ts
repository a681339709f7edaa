import type { Launch } from "../../core/backend.ts";
import { MIB, MINUTE } from "../../core/units.ts";
import { warningAgeSeconds } from "../job-shell.ts";
import { type Answer, complaintOf, isUnanswered } from "./commands.ts";
import { type SbatchOptions, textOf, without } from "./options.ts";
import { MEMORY_OPTIONS } from "./script-request.ts";
import { type MemoryUnit, settingsOf } from "./settings.ts";

/** All of a launch that bears on what sbatch is asked for. */
export type Demand = Pick<
  Launch,
  "name" | "command" | "cpus" | "memoryBytes" | "gpus" | "nodeCount" | "limitSeconds"
>;

/** Forestall sets these itself, or acts on them itself, or could not read sbatch's answer. */
const NOT_PASSED_ON: readonly string[] = [
  ...["job-name", "output", "error", "open-mode", "requeue", "no-requeue"],
  ...["parsable", "quiet", "verbose", "wait", "help", "usage", "version"],
];
const GPU_OPTIONS: readonly string[] = ["gres", "gpus", "gpus-per-node", "gpus-per-task"];
/** sbatch takes no earlier warning. */
const MOST_WARNING_SECONDS = 65_535;

export function memoryUnitOf({ command, nodeCount }: Demand): MemoryUnit {
  return settingsOf(command).memoryUnit ?? { option: "mem", count: nodeCount || 1 };
}

/** The sizes that remedies change, in Slurm's units. 0 is left to Slurm. */
export function slurmSizes(demand: Demand): { megabytes: number; minutes: number } {
  return {
    megabytes: Math.ceil(demand.memoryBytes / MIB / memoryUnitOf(demand).count),
    minutes: Math.ceil(demand.limitSeconds / MINUTE),
  };
}

/** A jobs file gives sizes for the whole job, and sbatch takes them per task and per node. */
function shapeOptions(demand: Demand, own: SbatchOptions): SbatchOptions {
  const nodes = demand.nodeCount || 1;
  const perNode = Number(textOf(own, "ntasks-per-node") ?? 1);
  const tasks = Number(textOf(own, "ntasks") ?? nodes * perNode);
  const shape: Record<string, string> = {
    nodes: String(nodes),
    ntasks: String(tasks),
    "cpus-per-task": String(Math.ceil(demand.cpus / tasks) || 1),
  };
  if (demand.gpus > 0 && !GPU_OPTIONS.some((name) => name in own)) {
    shape.gres = `gpu:${Math.ceil(demand.gpus / nodes)}`;
  }
  const { warning } = demand.command;
  if (warning) {
    const ahead = demand.limitSeconds - warningAgeSeconds(demand);
    const seconds = Math.min(MOST_WARNING_SECONDS, ahead > 0 ? ahead : warning.beforeSeconds);
    shape.signal = `B:${warning.signal.replace(/^SIG/i, "")}@${Math.ceil(seconds)}`;
  }
  return shape;
}

/** What sbatch is asked for. Attempts for which this is the same can share an array. */
export function sbatchOptions(demand: Demand): SbatchOptions {
  const { options, script } = settingsOf(demand.command);
  const { megabytes, minutes } = slurmSizes(demand);
  return {
    ...(!script && shapeOptions(demand, options)),
    ...without(options, [...NOT_PASSED_ON, ...(megabytes > 0 ? MEMORY_OPTIONS : [])]),
    ...(megabytes > 0 && { [memoryUnitOf(demand).option]: `${megabytes}M` }),
    ...(minutes > 0 && { time: String(minutes) }),
    // A job that may requeue itself has to be let. Its token keeps Slurm's copy from running.
    [options.requeue ? "requeue" : "no-requeue"]: true,
  };
}

/** The options that only delay a start, of which those that have been met once are dropped. */
export function withoutConditions(
  options: SbatchOptions,
  isDependencyGone: boolean,
): SbatchOptions {
  return without(options, ["begin", "hold", ...(isDependencyGone ? ["dependency"] : [])]);
}

export function jobIdIn({ stdout }: Answer): string | undefined {
  return /^(\d+)(;.*)?$/m.exec(stdout)?.[1];
}

/** What it means that sbatch did not print a job id. */
export type Refusal =
  /** It may have been submitted all the same. */
  | "unanswered"
  | "too-many"
  /** A partition that takes no jobs for now. */
  | "closed"
  | "dependency"
  | "nodes"
  | "final";

export function refusalIn(answer: Answer): Refusal {
  const words = complaintOf(answer);
  if (/Submit\w*(Limit|Jobs)|unable to accept job|job queue full/i.test(words)) return "too-many";
  if (answer.isOk || isUnanswered(answer)) return "unanswered";
  // Without a reason before it, this is how older versions refuse one job too many.
  if (/^[^;]*violates accounting\/QOS policy/.test(words)) return "too-many";
  if (/partition not available|submissions? (are |is )?disabled/i.test(words)) return "closed";
  if (/dependency problem/i.test(words)) return "dependency";
  return /node configuration|node not available|nodes? .*busy/i.test(words) ? "nodes" : "final";
}

import { InputError } from "../../core/errors.ts";
import type { Command } from "../../core/job-spec.ts";
import { fullName, parseOptions, type SbatchOptions, textOf } from "./options.ts";

/** The journal keeps these, so the environment is no part of them. */
export interface SlurmOptions {
  /** Options for every sbatch call, such as `["--partition=gpu"]`. */
  readonly sbatch?: readonly string[];
  /** The most jobs to keep waiting in Slurm's queue. */
  readonly maxQueued?: number;
  /** Options of sbatch for the job that a detached controller runs in. */
  readonly controllerSbatch?: readonly string[];
  /** For a detached controller: the batch as it was read, whatever has become of its file. */
  readonly snapshot?: string;
}

/** The option through which a job asks for memory, and how many such units the job has. */
export interface MemoryUnit {
  readonly option: "mem" | "mem-per-cpu" | "mem-per-gpu";
  readonly count: number;
}

/** What a task of an sbatch script needs besides the script's commands. */
export interface Script {
  /** The comments between the first line and the first command, `#SBATCH` lines included. */
  readonly header: string;
  readonly array?: {
    readonly count: number;
    readonly min: number;
    readonly max: number;
    readonly step: number;
    readonly throttle: number;
  };
}

/** `Command.slurm`, once a job has been read from a script or fitted to the site. */
export interface JobSettings {
  readonly options: SbatchOptions;
  readonly script?: Script;
  readonly memoryUnit?: MemoryUnit;
}

/** A script's own arguments are variables of its jobs, so that other arguments rerun them. */
export const ARGUMENT_VARIABLE: string = "FORESTALL_ARGUMENT_";
export const INDEX_VARIABLE: string = "SLURM_ARRAY_TASK_ID";

/** What to write in a jobs file, in place of the options that Forestall sets from it. */
const OWN_OPTIONS: ReadonlyMap<string, string> = new Map([
  ["array", 'Use "each".'],
  ["chdir", "Use cd in the command."],
  ["error", "Redirect in the command, or see forestall logs."],
  ["job-name", 'Use "name".'],
  ["mem", 'Use "memory".'],
  ["mem-per-cpu", 'Use "memory".'],
  ["mem-per-gpu", 'Use "memory".'],
  ["nodes", 'Use "nodes".'],
  ["output", "Redirect in the command, or see forestall logs."],
  ["signal", 'Use "signal".'],
  ["time", 'Use "time".'],
]);

const REFUSED_OPTIONS: ReadonlyMap<string, string> = new Map([
  ["clusters", "Run Forestall on a login node of that cluster."],
  ["test-only", "Use --dry-run."],
  ["wrap", "Put the command in a script or a jobs file."],
]);

export function checkOptions(options: SbatchOptions, isScript: boolean): SbatchOptions {
  for (const name of Object.keys(options)) {
    const advice = REFUSED_OPTIONS.get(name) ?? (isScript ? undefined : OWN_OPTIONS.get(name));
    if (advice) throw new InputError(`sbatch's --${name} cannot be passed on. ${advice}`);
  }
  return options;
}

/** A jobs file's `slurm:` is a map of options, or a list of them. */
function optionsInJobsFile(given: unknown): SbatchOptions {
  if (typeof given === "string") return parseOptions([given]);
  if (Array.isArray(given)) return parseOptions(given.map(String));
  const options: Record<string, string | true> = {};
  for (const [key, value] of Object.entries(given ?? {})) {
    const name = /^-{0,2}(\w[\w-]*)$/.exec(key)?.[1];
    if (name === undefined || (typeof value === "object" && value !== null)) {
      throw new InputError(`"${key}" is not an option with one value. Write it as "qos: long".`);
    }
    const text = String(value ?? "");
    if (text !== "false") options[fullName(name)] = text === "true" || text === "" ? true : text;
  }
  return options;
}

export function settingsOf({ slurm }: Command): JobSettings {
  const isRead = typeof (slurm as Partial<JobSettings> | undefined)?.options === "object";
  if (isRead) return slurm as JobSettings;
  return { options: checkOptions(optionsInJobsFile(slurm), false) };
}

/** Where a job runs and who pays. An empty string is the site's default. */
export interface Placement {
  readonly partition: string;
  readonly account: string;
  readonly qos: string;
}

export function placementOf(options: SbatchOptions): Placement {
  return {
    partition: textOf(options, "partition") ?? "",
    account: textOf(options, "account") ?? "",
    qos: textOf(options, "qos") ?? "",
  };
}

/** What Slurm would tell each task about the whole array. */
export function shapeVariables({ array }: Script): Record<string, string> {
  if (!array) return {};
  return {
    SLURM_ARRAY_TASK_COUNT: String(array.count),
    SLURM_ARRAY_TASK_MIN: String(array.min),
    SLURM_ARRAY_TASK_MAX: String(array.max),
    SLURM_ARRAY_TASK_STEP: String(array.step),
  };
}

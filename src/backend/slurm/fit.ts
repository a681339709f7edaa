import { InputError } from "../../core/errors.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import { DEFAULT_MEMORY_GROWTH, DEFAULT_TIME_GROWTH } from "../../core/jobs.ts";
import { chooseName } from "../../core/suggest.ts";
import { formatDuration, formatSize, MIB, MINUTE } from "../../core/units.ts";
import type { Environment } from "./commands.ts";
import { optionsInEnvironment } from "./environment.ts";
import { at, parseOptions, type SbatchOptions, without } from "./options.ts";
import { overrule } from "./script-request.ts";
import {
  checkOptions,
  type JobSettings,
  type MemoryUnit,
  placementOf,
  type SlurmOptions,
  settingsOf,
} from "./settings.ts";
import type { Site } from "./site.ts";
import { type Ceiling, type Rules, rulesFor } from "./site-rules.ts";

type Request = JobSpec["request"];

const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/** A script's own lines were weighed against the environment and the flags when it was read. */
function optionsOf(
  { command, request }: JobSpec,
  flags: SbatchOptions,
  env: Environment,
): SbatchOptions {
  const { options, script } = settingsOf(command);
  const named = Object.entries({ partition: request.queue, account: request.account });
  const inherited = parseOptions(optionsInEnvironment(env, false));
  const own = { ...Object.fromEntries(named.filter(([, value]) => value)), ...options };
  return script
    ? overrule({ ...inherited, ...options }, without(flags, ["array"]))
    : overrule({ ...inherited, ...own }, checkOptions(flags, false));
}

function checkPartitions(site: Site, options: SbatchOptions): void {
  const names = site.partitions.map((fields) => fields.PartitionName ?? "");
  const named = placementOf(options).partition.split(",");
  for (const name of named.filter(Boolean)) chooseName("partition", name, names);
}

/** A job without a request gets the site's default, which is then a limit that can be raised. */
function memoryOf(request: Request, settings: JobSettings, rules: Rules): [number, MemoryUnit] {
  const perNode: MemoryUnit = { option: "mem", count: request.nodeCount || 1 };
  const unit = settings.memoryUnit ?? perNode;
  const fallback = rules.defaultMemory;
  const isLeftToSlurm = "mem" in settings.options || settings.options.exclusive || request.gpus > 0;
  if (request.memoryBytes > 0 || !fallback || isLeftToSlurm) {
    return [roundUp(request.memoryBytes, MIB * unit.count), unit];
  }
  const count = fallback.option === "mem" ? perNode.count : Math.ceil(request.cpus);
  return [fallback.bytes * count, { option: fallback.option, count }];
}

/** The most memory with which the job could start, and whose limit that is. */
function memoryCeiling(request: Request, unit: MemoryUnit, rules: Rules): [number, string] {
  const { memoryBytes, memoryPerNodeBytes } = rules.ceilings;
  const mayScatter = request.nodeCount === 0 && unit.option !== "mem";
  const nodeCount = request.nodeCount || (mayScatter ? Math.max(1, request.tasks) : 1);
  const ceilings: [number, string][] = [
    [memoryBytes.most, setter(memoryBytes)],
    [memoryPerNodeBytes.most * nodeCount, setter(memoryPerNodeBytes)],
    [rules.largestMemoryBytes * nodeCount, "the largest node"],
  ];
  const [most, by] = ceilings.reduce((one, other) => (other[0] < one[0] ? other : one));
  return [Math.floor(most / MIB / unit.count) * MIB * unit.count, by];
}

function setter({ field, name }: Ceiling): string {
  return `${field === "qos" ? "QOS" : field} ${name}`;
}

function neverStarts(asked: string, by: string, most: string): InputError {
  return new InputError(
    `this can never start: it asks for ${asked}, and ${by} allows ${most}. Ask for less, or choose another partition or QOS.`,
  );
}

/** Slurm may take such a job, and leave it waiting for ever. */
function checkShape({ cpus, gpus, nodeCount, tasks }: Request, { nodes, partition }: Rules): void {
  if (nodes.length === 0) return;
  const by = partition ? `partition ${partition}` : "the cluster";
  if (nodeCount > nodes.length) throw neverStarts(`${nodeCount} nodes`, by, String(nodes.length));
  const mostNodes = nodeCount || Math.max(1, tasks);
  for (const [resource, asked, noun] of [
    ["cpus", cpus, "CPUs"],
    ["gpus", gpus, "GPUs"],
  ] as const) {
    const most = nodes.reduce((largest, node) => Math.max(largest, node[resource]), 0) * mostNodes;
    if (asked > most) throw neverStarts(`${asked} ${noun}`, by, String(most));
  }
}

/** A cap of 0 leaves the usual growth, which is kept where the site allows all of it. */
function capOf(own: number, usual: number, ceiling: number): number {
  return (own || usual || Infinity) > ceiling ? ceiling : own;
}

function fitJob(
  job: JobSpec,
  site: Site,
  options: SbatchOptions,
): Pick<JobSpec, "request"> & { slurm: JobSettings } {
  const { request } = job;
  checkPartitions(site, options);
  const placement = placementOf(options);
  const rules = rulesFor(site, placement);
  const settings = { ...settingsOf(job.command), options };
  // With these, Slurm may spread or stack a job in ways that its request does not show.
  const isElastic = options.overcommit || options.gpus || /-/.test(String(options.nodes));
  if (!isElastic) checkShape(request, rules);

  const [memoryBytes, memoryUnit] = memoryOf(request, settings, rules);
  const [mostBytes, memorySetter] = memoryCeiling(request, memoryUnit, rules);
  if (request.memoryBytes > 0 && memoryBytes > mostBytes) {
    throw neverStarts(`${formatSize(memoryBytes)} of memory`, memorySetter, formatSize(mostBytes));
  }
  const longest = rules.ceilings.limitSeconds;
  const limitSeconds =
    roundUp(request.limitSeconds, MINUTE) ||
    ("time" in options ? 0 : Math.min(rules.defaultLimitSeconds, longest.most));
  // With --time-min, Slurm lowers the limit by itself.
  if (limitSeconds > longest.most && !options["time-min"]) {
    throw neverStarts(formatDuration(limitSeconds), setter(longest), formatDuration(longest.most));
  }
  return {
    slurm: { ...settings, memoryUnit },
    request: {
      ...request,
      queue: rules.partition || placement.partition,
      account: placement.account,
      memoryBytes,
      limitSeconds,
      maxMemoryBytes: capOf(request.maxMemoryBytes, memoryBytes * DEFAULT_MEMORY_GROWTH, mostBytes),
      maxLimitSeconds: capOf(
        request.maxLimitSeconds,
        limitSeconds * DEFAULT_TIME_GROWTH,
        longest.most,
      ),
    },
  };
}

/** Fills in the site's defaults and ceilings, and refuses a job that could never start. */
export function fitToSite(
  jobs: readonly JobSpec[],
  site: Site,
  { sbatch = [] }: SlurmOptions,
  env: Environment,
): JobSpec[] {
  const flags = at("--sbatch", () => parseOptions(sbatch));
  let last: { job: JobSpec; fitted: ReturnType<typeof fitJob> } | undefined;
  return jobs.map((job) => {
    // The jobs of a sweep share these, and a million of them should share the result.
    if (last?.job.request !== job.request || last.job.command.slurm !== job.command.slurm) {
      last = { job, fitted: at(job.place, () => fitJob(job, site, optionsOf(job, flags, env))) };
    }
    const { request, slurm } = last.fitted;
    return { ...job, request, command: { ...job.command, slurm } };
  });
}

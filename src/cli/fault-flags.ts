import { type Command, InvalidArgumentError, Option } from "commander";
import type { Rates } from "../commands/rates.ts";
import type { RemedyOptions } from "../commands/replay/remedies/index.ts";
import { budgetOption } from "./budget-flag.ts";
import { countFlag, durationFlag, numberFlag } from "./flags.ts";
import { addRateFlags } from "./rate-flags.ts";

type Scenario = NonNullable<RemedyOptions["scenario"]>;

function shareFlag(text: string): number {
  const match = /^\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*$/.exec(text);
  const share = match ? Number(match[1]) / (match[2] ? 100 : 1) : NaN;
  if (share <= 1) return share;
  throw new InvalidArgumentError("Give a share, such as 0.1 or 10%.");
}

function spanFlag(text: string): number {
  const seconds = durationFlag(text);
  if (seconds >= 1) return seconds;
  throw new InvalidArgumentError("Give a second or more.");
}

type ScenarioFlag = readonly [
  field: keyof Scenario,
  flag: string,
  help: string,
  parse?: (text: string) => number,
];

const SCENARIO_FLAGS: readonly ScenarioFlag[] = [
  ["load", "--load <factor>", "jobs arrive this many times as fast", numberFlag(0.001, 1000)],
  ["nodeCount", "--nodes <n>", "cut the cluster into equal nodes", countFlag(1, 100_000)],
  ["crashEverySeconds", "--crash-every <time>", "a node's mean time between crashes", spanFlag],
  ["repairSeconds", "--repair <time>", "the mean time to repair one (default: 2h)", spanFlag],
  ["badNodeShare", "--bad-nodes <share>", "nodes that stay up but fail every job", shareFlag],
  ["badSpellSeconds", "--bad-spell <time>", "how long one stays bad (default: 7d)", spanFlag],
  ["preemptEverySeconds", "--preempt-every <time>", "mean run time until preempted", spanFlag],
  ["undersizedShare", "--undersized <share>", "kinds of job short of memory", shareFlag],
  ["shortLimitShare", "--short-limits <share>", "kinds of job short of time", shareFlag],
  ["idempotentShare", "--idempotent <share>", "jobs that may be replicated", shareFlag],
  ["urgentShare", "--urgent <share>", "jobs of high or critical priority", shareFlag],
  ["checkpointShare", "--checkpoints <share>", "jobs that save checkpoints", shareFlag],
  ["checkpointEverySeconds", "--checkpoint-every <time>", "how often (default: 30m)", spanFlag],
  ["survivingShare", "--surviving <share>", "the work that other jobs keep in a move", shareFlag],
  ["clusterPlaces", "--cluster-places", "the cluster queues and places jobs, as Slurm does"],
];

export type FaultFlags = Rates & Pick<RemedyOptions, "faultTrace" | "faultTraceNodes" | "budget">;

export function addFaultFlags(command: Command): Command {
  command.optionsGroup("Faults and what-ifs:");
  for (const [, flag, help, parse] of SCENARIO_FLAGS) {
    const option = new Option(flag, help);
    command.addOption(parse ? option.argParser(parse) : option);
  }
  command
    .option("--fault-trace <file>", "crash nodes as a trace of outages did")
    .option("--fault-trace-nodes <n>", "how many nodes it watched", countFlag(1, 1_000_000))
    .addOption(budgetOption());
  return addRateFlags(command).optionsGroup("Options:");
}

export function faultOptions(flags: FaultFlags): RemedyOptions {
  const { faultTrace, faultTraceNodes, budget, cpuPrice, gpuPrice, cpuWatts, gpuWatts } = flags;
  const settings = SCENARIO_FLAGS.map(([field, flag]) => [
    field,
    Reflect.get(flags, new Option(flag).attributeName()),
  ]);
  const scenario = Object.fromEntries(settings.filter(([, value]) => value !== undefined));
  const rates = { cpuPrice, gpuPrice, cpuWatts, gpuWatts };
  return { scenario, faultTrace, faultTraceNodes, budget, rates };
}

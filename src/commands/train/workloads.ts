import { InputError } from "../../core/errors.ts";
import { type History, runSeconds } from "../../core/history.ts";
import { type HistoryRow, historyOfRows } from "../../core/history-rows.ts";
import { Random } from "../../core/random.ts";
import { DAY, GIB, MINUTE } from "../../core/units.ts";
import { extraNumbers } from "../../history/columns.ts";
import { LONGEST_STEPS } from "../../schedule/agent/slots.ts";

/** The paper's cluster has this many units of each of two resources. */
const UNITS = 10;
const EPISODE_STEPS = 50;
const MOST_EPISODES = 20_000;

/** One step is a minute. Episodes begin a day apart, so each ends before the next. */
export interface WorkloadOptions {
  /** How many; 2,000 by default. */
  readonly episodes?: number;
  /** The chance that a job arrives in a step; 0.5 by default. */
  readonly rate?: number;
  readonly seed?: number;
}

type Demand = readonly [steps: number, cpuUnits: number, memoryUnits: number];

function episodesOf(
  { episodes = 2000, rate = 0.5, seed = 1 }: WorkloadOptions,
  draw: (random: Random) => Demand,
): History {
  if (!(rate > 0 && rate <= 1)) throw new InputError("--rate: give a number above 0, up to 1.");
  if (!(episodes >= 1 && episodes <= MOST_EPISODES)) {
    throw new InputError(`--episodes: give a number from 1 to ${MOST_EPISODES}.`);
  }
  const random = new Random(seed);
  const rows: HistoryRow[] = [];
  for (let episode = 0; episode < episodes; episode++) {
    for (let step = 0; step < EPISODE_STEPS; step++) {
      if (!random.chance(rate)) continue;
      const [steps, cpus, memoryUnits] = draw(random);
      const [submit, limitSeconds] = [episode * DAY + step * MINUTE, steps * MINUTE];
      rows.push({
        ...{ job: String(rows.length + 1), outcome: "completed" },
        ...{ submit, start: submit, end: submit + limitSeconds },
        ...{ cpus, memoryBytes: memoryUnits * GIB, limitSeconds },
      });
    }
  }
  return historyOfRows(rows, { capacity: { cpus: UNITS, memoryBytes: UNITS * GIB } });
}

/** DeepRM's workload: most jobs are short, and each needs much of one resource and little of the other. */
export function deepRmWorkload(options: WorkloadOptions = {}): History {
  return episodesOf(options, (random) => {
    const from = (least: number, most: number): number => least + random.below(most - least + 1);
    const steps = random.chance(0.8) ? from(1, 3) : from(10, LONGEST_STEPS);
    const [much, little] = [from(5, UNITS), from(1, 2)];
    return random.chance(0.5) ? [steps, much, little] : [steps, little, much];
  });
}

/** The paper's other workload: attempts drawn from a history, their usage scaled to the slots. */
export function scaledWorkload(history: History, options: WorkloadOptions = {}): History {
  // Google's 2019 sample gives usage over a period of measurement, which stands for the run.
  const measuredSeconds = extraNumbers(history, "usage_seconds");
  const usedCpus = extraNumbers(history, "average_cpus");
  const usages: Demand[] = [];
  for (let row = 0; row < history.length; row++) {
    const seconds = measuredSeconds?.[row] ?? runSeconds(history, row);
    const cpus = usedCpus?.[row] ?? (history.cpuSeconds[row] / seconds || history.cpus[row]);
    const memoryBytes = history.peakMemoryBytes[row] || history.memoryBytes[row];
    if (seconds > 0 && cpus >= 0) usages.push([seconds, cpus, memoryBytes || 0]);
  }
  if (usages.length === 0)
    throw new InputError("No attempt in this history has a run time and CPUs.");
  const [steps, cpus, memory] = [LONGEST_STEPS, UNITS, UNITS].map((slots, column) => {
    const least = usages.reduce((low, usage) => Math.min(low, usage[column]), Infinity);
    const range = usages.reduce((high, usage) => Math.max(high, usage[column] - least), 0);
    return (usage: Demand): number => Math.ceil((slots * (usage[column] - least)) / range) || 1;
  });
  return episodesOf(options, (random) => {
    const usage = usages[random.below(usages.length)];
    return [steps(usage), cpus(usage), memory(usage)];
  });
}

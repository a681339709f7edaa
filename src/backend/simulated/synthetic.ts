import { Dictionary } from "../../core/dictionary.ts";
import { type History, historyFrom } from "../../core/history.ts";
import { OUTCOME_CODES, TIER_CODES } from "../../core/outcome.ts";
import { Random } from "../../core/random.ts";
import { GIB, HOUR, MIB, MINUTE } from "../../core/units.ts";
import { logUniform } from "./draws.ts";

const CPUS = 512;
const UTILISATION = 0.75;
const USERS = 25;
const PROGRAMS = 100;
/** One submission in so many is broken throughout, and one job in so many fails by itself. */
const BROKEN_CHANCE = 0.02;
const ERROR_CHANCE = 0.02;
const TIERS_BY_LOT = [TIER_CODES.low, TIER_CODES.medium, TIER_CODES.medium, TIER_CODES.high];

interface Shape {
  /** The most jobs that are submitted at once, and the most CPUs that one takes. */
  readonly longestSweep: number;
  readonly widestCpus: number;
  /** The standard deviation of the logarithm of one program's run times. */
  readonly timeSpread: number;
}

const SHAPES = {
  sweeps: { longestSweep: 200, widestCpus: 4, timeSpread: 0.3 },
  parallel: { longestSweep: 1, widestCpus: 128, timeSpread: 0.8 },
  mixed: { longestSweep: 30, widestCpus: 32, timeSpread: 0.5 },
} as const satisfies Record<string, Shape>;

export type WorkloadName = keyof typeof SHAPES;
export const WORKLOAD_NAMES = Object.keys(SHAPES) as readonly WorkloadName[];

interface Program {
  readonly user: number;
  readonly name: number;
  readonly tier: number;
  readonly cpus: number;
  readonly usualSeconds: number;
  readonly usualBytes: number;
}

/**
 * A made-up history: people submit the same hundred programs again and again, at random times
 * that keep a cluster of 512 CPUs three quarters full. Every request is enough.
 */
export function syntheticWorkload(workload: WorkloadName, length: number, seed: number): History {
  const shape: Shape = SHAPES[workload];
  const random = new Random(seed);
  const labels = new Dictionary();
  const programs = Array.from({ length: PROGRAMS }, (_, index): Program => {
    const cpus = 2 ** random.below(Math.log2(shape.widestCpus) + 1);
    return {
      user: labels.intern(`user${(index % USERS) + 1}`),
      name: labels.intern(`program${index + 1}`),
      tier: TIERS_BY_LOT[random.below(TIERS_BY_LOT.length)],
      cpus,
      usualSeconds: logUniform(2 * MINUTE, 4 * HOUR, random.next()),
      usualBytes: cpus * logUniform(100 * MIB, 2 * GIB, random.next()),
    };
  });

  const [user, name] = [new Int32Array(length), new Int32Array(length)];
  const column = (): Float64Array => new Float64Array(length);
  const [tier, cpus, submit, elapsedSeconds] = [column(), column(), column(), column()];
  const [limitSeconds, memoryBytes, peakMemoryBytes] = [column(), column(), column()];
  const outcome = new Uint8Array(length);
  let cpuSeconds = 0;
  for (let row = 0, time = 0; row < length; time += random.exponential(1)) {
    const program = programs[random.below(PROGRAMS)];
    const end = Math.min(
      length,
      row + Math.round(logUniform(1, shape.longestSweep, random.next())),
    );
    const isBroken = random.chance(BROKEN_CHANCE);
    for (; row < end; row++) {
      const fails = isBroken || random.chance(ERROR_CHANCE);
      user[row] = program.user;
      name[row] = program.name;
      tier[row] = program.tier;
      cpus[row] = program.cpus;
      submit[row] = time;
      limitSeconds[row] = Math.ceil((8 * program.usualSeconds) / HOUR) * HOUR;
      memoryBytes[row] = Math.ceil((2 * program.usualBytes) / GIB) * GIB;
      const seconds = program.usualSeconds * Math.exp(shape.timeSpread * random.normal());
      const share = fails ? random.next() ** 3 : 1;
      elapsedSeconds[row] = Math.ceil(Math.min(limitSeconds[row], seconds) * share);
      const bytes = Math.round(program.usualBytes * Math.exp(0.15 * random.normal()));
      peakMemoryBytes[row] = Math.min(memoryBytes[row], bytes);
      outcome[row] = fails ? OUTCOME_CODES.failed : OUTCOME_CODES.completed;
      cpuSeconds += cpus[row] * elapsedSeconds[row];
    }
  }
  const stretch = cpuSeconds / (CPUS * UTILISATION) / (submit[length - 1] || 1);

  return historyFrom({
    job: {
      codes: Int32Array.from({ length }, (_, row) => row + 1),
      labels: { size: length + 1, label: (code) => (code === 0 ? "" : String(code)) },
    },
    user: { codes: user, labels },
    name: { codes: name, labels },
    submit: submit.map((time) => Math.round(time * stretch)),
    ...{ tier, cpus, elapsedSeconds, limitSeconds, memoryBytes, peakMemoryBytes, outcome },
    capacity: { cpus: CPUS },
  });
}

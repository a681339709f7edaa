import { formatSize, GIB, HOUR, KIB, MIB, MINUTE } from "../../core/units.ts";
import type { Books } from "./books.ts";
import type { Piles } from "./piles.ts";
import { countInWords, largest, type Proposal } from "./proposal.ts";

const HEADROOM = 1.2;
/** Fewer runs than this do not show what the next one needs. */
const LEAST_RUNS = 3;
/** A request is worth changing only if this much of it would go. */
const LEAST_CUT = 0.25;
/** Memory that keeps nobody out still costs: at cloud prices, about this much equals one CPU. */
const GIB_PER_CPU_PRICE = 8;

/** A round request with room above a peak. */
export function memoryFor(peakBytes: number): number {
  const bytes = Math.max(100 * MIB, peakBytes * HEADROOM);
  const unit = KIB ** Math.floor(Math.log2(bytes) / 10);
  const step = bytes < 10 * unit ? unit / 2 : bytes < 100 * unit ? unit : 50 * unit;
  return Math.ceil(bytes / step) * step;
}

/**
 * The completed runs whose use can be trusted. Accounting samples too seldom to see a short run,
 * and on other nodes it misses whatever the scheduler did not launch.
 */
function measured(books: Books, piles: Piles, use: Float64Array): number[] {
  if (piles.completed.length < LEAST_RUNS) return [];
  const { hours, history } = books;
  const rows = piles.completed.filter(
    (row) => use[row] > 0 && hours[row] >= MINUTE / HOUR && !(history.nodeCount[row] > 1),
  );
  return rows.length < LEAST_RUNS ? [] : rows;
}

export function fewerCpus(books: Books, piles: Piles): Proposal | undefined {
  const { hours } = books;
  const { cpus, cpuSeconds } = books.history;
  const seen = measured(books, piles, cpuSeconds);
  if (seen.length === 0) return undefined;
  const busiest = seen.reduce(
    (most, row) => Math.max(most, cpuSeconds[row] / HOUR / hours[row]),
    0,
  );
  const needed = busiest <= 1.05 ? 1 : Math.ceil(busiest * HEADROOM);
  const rows = seen.filter((row) => needed <= cpus[row] * (1 - LEAST_CUT));
  if (rows.length === 0) return undefined;

  const cpuHours = rows.reduce((sum, row) => sum + (cpus[row] - needed) * hours[row], 0);
  // An average can hide a short parallel phase, which fewer CPUs would slow.
  const isUpperBound = needed > 1;
  const words: Proposal["words"] = (who) => ({
    title: `Give ${who} fewer CPUs`,
    evidence:
      `${countInWords(rows.length)} completed runs held up to ${largest(cpus, rows)} CPUs, ` +
      `and none kept more than ${Number(busiest.toPrecision(2))} busy on average.`,
    action: `Ask for ${needed}${isUpperBound ? ", and check that it runs no slower" : ""}.`,
  });
  const saved = books.amount({ attempts: rows.length, cpuHours });
  return { kind: "fewer-cpus", saved, isUpperBound, rows, words };
}

/** The memory that goes with one CPU: on the machine if that is recorded, else in all requests. */
export function usualBytesPerCpu({ history, hours }: Books): number {
  const { cpus, memoryBytes, capacity } = history;
  if (capacity.memoryBytes && capacity.cpus) return capacity.memoryBytes / capacity.cpus;
  let [byteHours, cpuHours] = [0, 0];
  for (let row = 0; row < history.length; row++) {
    if (!(memoryBytes[row] > 0 && cpus[row] > 0)) continue;
    byteHours += memoryBytes[row] * hours[row];
    cpuHours += cpus[row] * hours[row];
  }
  return byteHours / cpuHours;
}

/** Spare memory keeps other jobs out only where it exceeds the share of the job's own CPUs. */
export function lessMemory(books: Books, piles: Piles, bytesPerCpu: number): Proposal | undefined {
  if (piles.outOfMemory.length + piles.hidden.length > 0) return undefined;
  const { cpus, memoryBytes, peakMemoryBytes } = books.history;
  const seen = measured(books, piles, peakMemoryBytes);
  if (seen.length === 0) return undefined;
  const peakBytes = largest(peakMemoryBytes, piles.completed);
  const neededBytes = memoryFor(peakBytes);
  const rows = seen.filter((row) => neededBytes <= memoryBytes[row] * (1 - LEAST_CUT));
  if (rows.length === 0) return undefined;

  let [memoryGibHours, blockedCpuHours] = [0, 0];
  for (const row of rows) {
    const hours = books.hours[row];
    const keptCpus = Math.max(cpus[row], neededBytes / bytesPerCpu);
    memoryGibHours += ((memoryBytes[row] - neededBytes) / GIB) * hours;
    blockedCpuHours += Math.max(0, memoryBytes[row] / bytesPerCpu - keptCpus) * hours || 0;
  }
  const words: Proposal["words"] = (who) => ({
    title: `Give ${who} less memory`,
    evidence:
      `${countInWords(rows.length)} completed runs held up to ` +
      `${formatSize(largest(memoryBytes, rows))}, and none used more than ${formatSize(peakBytes)}.` +
      (blockedCpuHours >= 1
        ? ` At the usual ${formatSize(bytesPerCpu)} a CPU, the rest could have served ` +
          `${countInWords(blockedCpuHours)} CPU hours of other work.`
        : ""),
    action: `Ask for ${formatSize(neededBytes)}.`,
  });
  const saved = books.amount({ attempts: rows.length, memoryGibHours });
  const cpuHoursWorth = Math.max(blockedCpuHours, memoryGibHours / GIB_PER_CPU_PRICE);
  return { kind: "less-memory", saved, isUpperBound: false, cpuHoursWorth, rows, words };
}

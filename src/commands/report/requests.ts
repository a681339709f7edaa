import { OUTCOME_CODES } from "../../core/outcome.ts";
import { GIB, HOUR } from "../../core/units.ts";
import type { Books } from "./books.ts";
import { Leaders } from "./leaders.ts";
import type { Workload, Workloads } from "./workloads.ts";

/** In GiB hours for memory (at its peak), hours for time, and CPU hours for CPUs. */
export interface Use {
  attempts: number;
  requested: number;
  used: number;
}

export interface Usage extends Use {
  /** Attempts by the share of the request that they used, in tenths. The last is "more than all". */
  histogram: number[];
  /** The workloads that left most unused. */
  mostUnused: (Use & { workload: Workload })[];
}

export type Resource = "memory" | "time" | "cpu";

const TENTHS = 10;
/** Puts a share on a bound into the bin below, so that using exactly all is not "more". */
const JUST_UNDER_ONE = 1 - 1e-12;

/** Only completed attempts count: one that was cut short does not show what it needed. */
function usageOf(
  books: Books,
  workloads: Workloads,
  top: number,
  requestedBy: (row: number) => number,
  usedBy: (row: number) => number,
): Usage | undefined {
  const { length, outcome } = books.history;
  const isMeasured = (row: number): boolean =>
    outcome[row] === OUTCOME_CODES.completed &&
    books.hours[row] > 0 &&
    usedBy(row) > 0 &&
    requestedBy(row) > 0 &&
    requestedBy(row) < Infinity;
  const enter = (use: Use, row: number): void => {
    use.attempts++;
    use.requested += requestedBy(row);
    use.used += usedBy(row);
  };

  const total: Use = { attempts: 0, requested: 0, used: 0 };
  const histogram: number[] = new Array(TENTHS + 1).fill(0);
  const unused = new Float64Array(workloads.count);
  for (let row = 0; row < length; row++) {
    if (!isMeasured(row)) continue;
    const [requested, used] = [requestedBy(row), usedBy(row)];
    enter(total, row);
    histogram[Math.min(TENTHS, Math.floor((used / requested) * TENTHS * JUST_UNDER_ONE))]++;
    unused[workloads.ofRow[row]] += requested - used;
  }
  if (total.attempts === 0) return undefined;

  const leaders = new Leaders<number>(top);
  for (let workload = 0; workload < workloads.count; workload++) {
    if (unused[workload] > 0) leaders.offer(unused[workload], workload);
  }
  const mostUnused = leaders.items().map((workload) => {
    const use: Use = { attempts: 0, requested: 0, used: 0 };
    for (const row of workloads.rows(workload)) if (isMeasured(row)) enter(use, row);
    return { workload: workloads.describe(workload), ...use };
  });
  return { ...total, histogram, mostUnused };
}

/** Requested against used, for each resource of which the history has both. */
export function requestsOf(
  books: Books,
  workloads: Workloads,
  top: number,
): Partial<Record<Resource, Usage>> {
  const { hours } = books;
  const { memoryBytes, peakMemoryBytes, limitSeconds, cpuSeconds } = books.history;
  return {
    memory: usageOf(
      books,
      workloads,
      top,
      (row) => (memoryBytes[row] / GIB) * hours[row],
      (row) => (peakMemoryBytes[row] / GIB) * hours[row],
    ),
    time: usageOf(
      books,
      workloads,
      top,
      (row) => limitSeconds[row] / HOUR,
      (row) => hours[row],
    ),
    cpu: usageOf(
      books,
      workloads,
      top,
      (row) => books.cpuHours[row],
      (row) => cpuSeconds[row] / HOUR,
    ),
  };
}

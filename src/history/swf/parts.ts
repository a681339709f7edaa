import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { HistoryBuilder } from "../builder.ts";
import { REPEATED_ROW, type Tally } from "../reading.ts";

/** The outcome of each status from -1 to 5. Statuses 2 to 4 mark the parts of one job. */
export const STATUS_OUTCOMES: readonly (number | undefined)[] = [
  OUTCOME_CODES.unknown,
  OUTCOME_CODES.failed,
  OUTCOME_CODES.completed,
  OUTCOME_CODES.unfinished,
  OUTCOME_CODES.completed,
  OUTCOME_CODES.failed,
  OUTCOME_CODES.cancelled,
];
const PART_TO_BE_CONTINUED = 2;
const LAST_PART_FAILED = 4;

/**
 * Makes one attempt of the rows that share an id: the parts of a job that was swapped out, with or
 * without a summary row, or one row given twice. The same id submitted again is another job.
 */
export function joinRepeats(table: HistoryBuilder, hasParts: boolean, tally: Tally): void {
  const id = table.scratch("id").values;
  const status = table.scratch("status").values;
  const submit = table.numbers("submit").values;
  const isPart = (row: number): boolean =>
    hasParts && status[row] >= PART_TO_BE_CONTINUED && status[row] <= LAST_PART_FAILED;
  const order = Int32Array.from({ length: table.length }, (_, row) => row).sort(
    (one, other) => id[one] - id[other] || one - other,
  );
  const isRemoved = new Uint8Array(table.length);
  let kept = order[0];
  for (const row of order.subarray(1)) {
    const isSameJob = id[row] === id[kept] && (isPart(row) || Object.is(submit[row], submit[kept]));
    if (!isSameJob) {
      kept = row;
      continue;
    }
    isRemoved[row] = 1;
    if (isPart(kept) && !isPart(row)) table.copyRow(row, kept);
    else if (!isPart(row)) tally.leaveOut(REPEATED_ROW, `job ${id[row]}`);
    else if (status[kept] === PART_TO_BE_CONTINUED) appendPart(table, kept, row);
  }
  table.remove(isRemoved);
}

function appendPart(table: HistoryBuilder, job: number, part: number): void {
  const [submit, start, end, elapsed, cpuSeconds, peak] = (
    ["submit", "start", "end", "elapsedSeconds", "cpuSeconds", "peakMemoryBytes"] as const
  ).map((name) => table.numbers(name).values);
  const run = (row: number): number => elapsed[row] || end[row] - start[row];
  const partSeconds = run(part);
  elapsed[job] = run(job) + partSeconds;
  // A later part's wait counts from the end of the part before, unless it was submitted anew.
  const waitFrom = submit[part] > submit[job] ? submit[part] : end[job];
  end[job] = waitFrom + (start[part] - submit[part] || 0) + partSeconds;
  cpuSeconds[job] += cpuSeconds[part];
  peak[job] = Math.max(peak[job], peak[part]);
  table.outcome[job] = table.outcome[part];
  const status = table.scratch("status").values;
  status[job] = status[part];
}

import { DAY, HOUR, MINUTE } from "../../core/units.ts";
import type { Books, ByOutcome } from "./books.ts";
import { OutcomeSums } from "./outcome-sums.ts";

export interface Period {
  from: number;
  to: number;
}

export interface OverTime {
  binSeconds: number;
  /** An attempt is counted where it began, and its hours where they were spent. */
  bins: (Period & { byOutcome: ByOutcome })[];
}

const MOST_BINS = 100;
const BIN_SECONDS: readonly number[] = [
  ...[1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR],
  ...[1, 2, 7, 14, 28].map((days) => days * DAY),
];

/** Where no start is recorded, the run is laid back from its end, or else on from its submission. */
function beginning(books: Books, row: number): number {
  const { start, end, submit } = books.history;
  if (!Number.isNaN(start[row])) return start[row];
  return Number.isNaN(end[row]) ? submit[row] : end[row] - books.hours[row] * HOUR;
}

/** From the first run's beginning to the last one's end, if the history has times. */
export function periodOf(books: Books): Period | undefined {
  let [from, to] = [Infinity, -Infinity];
  for (let row = 0; row < books.history.length; row++) {
    const began = beginning(books, row);
    if (!Number.isFinite(began)) continue;
    from = Math.min(from, began);
    to = Math.max(to, began + books.hours[row] * HOUR);
  }
  return from <= to ? { from, to } : undefined;
}

export function overTimeOf(books: Books, period: Period): OverTime {
  const least = (period.to - period.from) / MOST_BINS;
  const binSeconds = BIN_SECONDS.find((width) => width >= least) ?? Math.ceil(least / DAY) * DAY;
  const alignment = Math.min(binSeconds, DAY);
  const origin = Math.floor(period.from / alignment) * alignment;
  const binCount = Math.floor((period.to - origin) / binSeconds) + 1;

  const sums = new OutcomeSums(books, binCount);
  for (let row = 0; row < books.history.length; row++) {
    const first = (beginning(books, row) - origin) / binSeconds;
    if (!Number.isFinite(first)) continue;
    const last = Math.min(binCount, first + (books.hours[row] * HOUR) / binSeconds);
    let bin = Math.floor(first);
    if (last <= bin + 1) {
      sums.add(bin, row);
      continue;
    }
    sums.add(bin, row, 1, (bin + 1 - first) / (last - first));
    for (bin++; bin < last; bin++) {
      sums.add(bin, row, 0, Math.min(1, last - bin) / (last - first));
    }
  }
  const bins = Array.from({ length: binCount }, (_, bin) => ({
    from: origin + bin * binSeconds,
    to: origin + (bin + 1) * binSeconds,
    byOutcome: sums.byOutcome(bin),
  }));
  return { binSeconds, bins };
}

import type { History } from "../core/history.ts";

/** When an attempt was submitted, or else the earliest moment known of it, or NaN. */
export function momentOf({ submit, start, end }: History, row: number): number {
  if (!Number.isNaN(submit[row])) return submit[row];
  return Number.isNaN(start[row]) ? end[row] : start[row];
}

/** The numbers below `count` that `isWanted` accepts. A typed array's own `filter` is far slower. */
export function rowsWhere(count: number, isWanted: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (isWanted(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

/** Sorts in place, and keeps the order of equals. */
export function sortRows(
  rows: Int32Array,
  compare: (one: number, other: number) => number,
): Int32Array {
  let sorted = 1;
  while (sorted < rows.length && compare(rows[sorted - 1], rows[sorted]) <= 0) sorted++;
  // Histories are nearly sorted, which an Array's sort makes use of and a typed array's does not.
  if (sorted < rows.length) rows.set(Array.from(rows).sort(compare));
  return rows;
}

/** Every row, in order of submission. Those with no time at all come first. */
export function rowsByMoment(history: History): Int32Array {
  const timeOf = (row: number): number => momentOf(history, row) || 0;
  const rows = rowsWhere(history.length, () => true);
  return sortRows(rows, (one, other) => timeOf(one) - timeOf(other));
}

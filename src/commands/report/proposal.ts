import { formatDuration, HOUR } from "../../core/units.ts";
import type { Amount, Books } from "./books.ts";
import type { Piles } from "./piles.ts";

export type ChangeKind =
  | "drain-node"
  | "more-memory"
  | "more-time"
  | "stop-resubmitting"
  | "fix-errors"
  | "checkpoint"
  | "expose-failures"
  | "fewer-cpus"
  | "less-memory"
  | "review-cancels";

export interface Wording {
  title: string;
  evidence: string;
  action: string;
}

/** A change that may make the top five. Few do, so it is put into words only on demand. */
export interface Proposal {
  kind: ChangeKind;
  saved: Amount;
  /** The history cannot show that all of it would have been saved. */
  isUpperBound: boolean;
  /** Below 1 where the endings may be what their owner wanted: the share that competes for a place. */
  credit?: number;
  /** For memory: the CPU hours that it ranks as. */
  cpuHoursWorth?: number;
  /** The attempts whose hours it counts. */
  rows: readonly number[];
  words(who: string): Wording;
}

/** The largest known value of a column among `rows`, or 0. */
export function largest(column: ArrayLike<number>, rows: readonly number[]): number {
  let most = 0;
  for (const row of rows) if (column[row] > most) most = column[row];
  return most;
}

export const countInWords = (count: number): string => Math.round(count).toLocaleString("en-US");

export const ofItsRuns = (rows: readonly number[], { endedCount }: Piles): string =>
  endedCount === 1
    ? "Its only run"
    : `${countInWords(rows.length)} of ${countInWords(endedCount)} runs`;

/** `, after up to 3h`, if the history has run times. */
export function afterHowLong({ hours }: Books, rows: readonly number[]): string {
  const seconds = largest(hours, rows) * HOUR;
  if (seconds === 0) return "";
  return `, after ${rows.length > 1 ? "up to " : ""}${formatDuration(seconds)}`;
}

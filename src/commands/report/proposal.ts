import { NO_LABEL } from "../../core/dictionary.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { HOUR } from "../../core/units.ts";
import type { Amount, Books } from "./books.ts";
import { hidesFailure } from "./hidden-failures.ts";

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
  /** The endings may be just what their owner wanted. */
  mayBeDeliberate?: boolean;
  /** For memory: the CPU hours that it kept from other jobs. */
  blockedCpuHours?: number;
  /** The attempts whose hours it counts. */
  rows: readonly number[];
  words(who: string): Wording;
}

/**
 * One workload's ended attempts, in order of submission. An attempt is in one pile, and each change
 * draws on one pile and, among the completed, on one resource. So no hour is counted twice.
 */
export interface Piles {
  endedCount: number;
  /** Jobs with no name share only an owner, so one of them says little of what another needs. */
  areAlike: boolean;
  completed: number[];
  hidden: number[];
  failed: number[];
  outOfMemory: number[];
  timedOut: number[];
  interrupted: number[];
  cancelled: number[];
}

/** Some logs have no word for a timeout, and record a job killed at its limit as failed. */
function endedAtLimit({ history, hours }: Books, row: number): boolean {
  const overSeconds = hours[row] * HOUR - history.limitSeconds[row];
  const slackSeconds = history.limitSeconds[row] / 100;
  return slackSeconds > 0 && overSeconds >= -slackSeconds && overSeconds <= slackSeconds + 600;
}

function pileFor(books: Books, piles: Piles, row: number): number[] | undefined {
  switch (books.history.outcome[row]) {
    case OUTCOME_CODES.completed:
      return hidesFailure(books.history, row) ? piles.hidden : piles.completed;
    case OUTCOME_CODES.failed:
      return endedAtLimit(books, row) ? piles.timedOut : piles.failed;
    case OUTCOME_CODES.cancelled:
      return endedAtLimit(books, row) ? piles.timedOut : piles.cancelled;
    case OUTCOME_CODES["out-of-memory"]:
      return piles.outOfMemory;
    case OUTCOME_CODES.timeout:
      return piles.timedOut;
    case OUTCOME_CODES["node-failure"]:
    case OUTCOME_CODES.preempted:
    case OUTCOME_CODES.lost:
      return piles.interrupted;
    default:
      return undefined;
  }
}

/** The rows that `isClaimed` marks belong to another change, and go in no pile. */
export function pilesOf(books: Books, rows: Int32Array, isClaimed: Uint8Array): Piles {
  const piles: Piles = {
    endedCount: 0,
    areAlike: books.history.name.codes[rows[0]] !== NO_LABEL,
    completed: [],
    hidden: [],
    failed: [],
    outOfMemory: [],
    timedOut: [],
    interrupted: [],
    cancelled: [],
  };
  for (let at = 0; at < rows.length; at++) {
    const pile = pileFor(books, piles, rows[at]);
    if (pile) piles.endedCount++;
    if (isClaimed[rows[at]] === 0) pile?.push(rows[at]);
  }
  return piles;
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

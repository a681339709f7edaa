import { NO_LABEL } from "../../core/dictionary.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { HOUR } from "../../core/units.ts";
import type { Books } from "./books.ts";
import { hidesFailure } from "./hidden-failures.ts";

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

/** How late a scheduler may be in ending a job that is past its limit. */
const OVERRUN_SECONDS = 600;

/** Some logs have no word for a timeout, and record a job killed at its limit as something else. */
export function endedAtLimit({ history, hours }: Books, row: number): boolean {
  const outcome = history.outcome[row];
  if (outcome !== OUTCOME_CODES.failed && outcome !== OUTCOME_CODES.cancelled) return false;
  const overSeconds = hours[row] * HOUR - history.limitSeconds[row];
  const slackSeconds = history.limitSeconds[row] / 100;
  return (
    slackSeconds > 0 &&
    overSeconds >= -slackSeconds &&
    overSeconds <= slackSeconds + OVERRUN_SECONDS
  );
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

/** The trouble of several workloads as one, out of `endedCount` attempts in all. */
export function joinedPiles(books: Books, parts: readonly Piles[], endedCount: number): Piles {
  const joined = (pile: Exclude<keyof Piles, "endedCount" | "areAlike">): number[] =>
    parts
      .flatMap((part) => part[pile])
      .sort((one, other) => books.moment(one) - books.moment(other) || one - other);
  return {
    endedCount,
    areAlike: false,
    completed: [],
    hidden: joined("hidden"),
    failed: joined("failed"),
    outOfMemory: joined("outOfMemory"),
    timedOut: joined("timedOut"),
    interrupted: joined("interrupted"),
    cancelled: joined("cancelled"),
  };
}

import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import type { Amount, Books, ByOutcome } from "./books.ts";

/** A cancel or a timeout may have been deliberate, so neither is ever counted as a failure. */
export type Verdict = "completed" | "failed" | "timedOut" | "cancelled" | "unsettled";

const VERDICTS: Readonly<Record<Outcome, Verdict>> = {
  completed: "completed",
  failed: "failed",
  "out-of-memory": "failed",
  "node-failure": "failed",
  preempted: "failed",
  lost: "failed",
  timeout: "timedOut",
  cancelled: "cancelled",
  stopped: "cancelled",
  unfinished: "unsettled",
  unknown: "unsettled",
};

export const VERDICT_OF_CODE: readonly Verdict[] = OUTCOMES.map((outcome) => VERDICTS[outcome]);

/** For each outcome's code, 1 if it is one of `outcomes`. */
export const codeSet = (outcomes: readonly Outcome[]): Uint8Array =>
  Uint8Array.from(OUTCOMES, (outcome) => Number(outcomes.includes(outcome)));

export type Totals = Record<Verdict | "all", Amount>;

export function totalsOf(books: Books, byOutcome: ByOutcome): Totals {
  const total = (verdict: Verdict): Amount =>
    books.sum(OUTCOMES.map((name) => (VERDICTS[name] === verdict ? byOutcome[name] : undefined)));
  return {
    all: books.sum(Object.values(byOutcome)),
    completed: total("completed"),
    failed: total("failed"),
    timedOut: total("timedOut"),
    cancelled: total("cancelled"),
    unsettled: total("unsettled"),
  };
}

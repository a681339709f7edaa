import { InputError } from "../../core/errors.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { Books, ByOutcome } from "./books.ts";
import { OutcomeSums } from "./outcome-sums.ts";
import type { Period } from "./over-time.ts";
import { type Totals, totalsOf, VERDICT_OF_CODE, type Verdict } from "./verdicts.ts";

/** For each, less is better. */
export type Indicator =
  | "failedShare"
  | "timedOutShare"
  | "cancelledShare"
  | "failedAttemptShare"
  | "unusedMemoryShare"
  | "meanWaitSeconds";

export interface Difference {
  indicator: Indicator;
  before: number;
  after: number;
  /** Half the 95% interval of `after - before`. Absent if a period has too few attempts. */
  margin?: number;
  verdict: "better" | "worse" | "within the noise" | "too few attempts";
}

/** The attempts submitted in a period. `from` and `to` are the first and last of them. */
export interface Side extends Period {
  totals: Totals;
  byOutcome: ByOutcome;
}

export interface Comparison {
  before: Side;
  after: Side;
  differences: Difference[];
}

/** An indicator is a ratio of two sums over attempts. */
type Ratio = (row: number) => readonly [part: number, whole: number];

const NOTHING = [0, 0] as const;
/**
 * Failures come in bursts, so attempts are not independent. The noise is judged by how much an
 * indicator moves between this many consecutive stretches of its own period.
 */
const STRETCHES = 12;
/** Student's t at 97.5%, for the degrees of freedom of one period: the cautious choice. */
const T_VALUE = 2.2;

function ratiosOf(books: Books): Record<Indicator, Ratio> {
  const { outcome, submit, eligible, start, memoryBytes, peakMemoryBytes } = books.history;
  const share =
    (verdict: Verdict, weigh: (row: number) => number): Ratio =>
    (row) => {
      const own = VERDICT_OF_CODE[outcome[row]];
      return own === "unsettled" ? NOTHING : [own === verdict ? weigh(row) : 0, weigh(row)];
    };
  const weight = (row: number): number => books.weight(row);
  return {
    failedShare: share("failed", weight),
    timedOutShare: share("timedOut", weight),
    cancelledShare: share("cancelled", weight),
    failedAttemptShare: share("failed", () => 1),
    unusedMemoryShare: (row) => {
      const [held, peak, hours] = [memoryBytes[row], peakMemoryBytes[row], books.hours[row]];
      const isMeasured = outcome[row] === OUTCOME_CODES.completed && held > 0 && peak > 0;
      return isMeasured ? [Math.max(0, held - peak) * hours, held * hours] : NOTHING;
    },
    meanWaitSeconds: (row) => {
      const wait = start[row] - (Number.isNaN(eligible[row]) ? submit[row] : eligible[row]);
      return wait >= 0 ? [wait, 1] : NOTHING;
    },
  };
}

function estimate(rows: Int32Array, ratio: Ratio): { value: number; variance: number } {
  const [parts, wholes] = [new Float64Array(STRETCHES), new Float64Array(STRETCHES)];
  for (let at = 0; at < rows.length; at++) {
    const stretch = Math.floor((at * STRETCHES) / rows.length);
    const [part, whole] = ratio(rows[at]);
    parts[stretch] += part;
    wholes[stretch] += whole;
  }
  const whole = wholes.reduce((sum, amount) => sum + amount);
  const value = parts.reduce((sum, amount) => sum + amount) / whole;
  const squares = parts.reduce((sum, part, at) => sum + (part - value * wholes[at]) ** 2, 0);
  const isEnough = wholes.filter((amount) => amount > 0).length >= STRETCHES - 2;
  return { value, variance: isEnough ? (squares * STRETCHES) / (STRETCHES - 1) / whole ** 2 : NaN };
}

function verdictOn(change: number, margin: number): Difference["verdict"] {
  if (Number.isNaN(margin)) return "too few attempts";
  if (Math.abs(change) <= margin) return "within the noise";
  return change < 0 ? "better" : "worse";
}

function sideOf(books: Books, rows: Int32Array): Side {
  const sums = new OutcomeSums(books, 1);
  for (const row of rows) sums.add(0, row);
  const byOutcome = sums.byOutcome(0);
  const [from, to] = [books.moment(rows[0]), books.moment(rows[rows.length - 1])];
  return { from, to, totals: totalsOf(books, byOutcome), byOutcome };
}

/** An attempt belongs to the period in which it was submitted. `to` is not in a period. */
export function comparisonOf(
  books: Books,
  byTime: Int32Array,
  periods: readonly Period[],
): Comparison {
  const [beforeRows, afterRows] = periods.map(({ from, to }, index) => {
    const rows = byTime.filter((row) => books.moment(row) >= from && books.moment(row) < to);
    if (rows.length > 0) return rows;
    throw new InputError(
      `--compare: no job was submitted in the ${index === 0 ? "first" : "second"} period. ` +
        "The report without --compare shows the times that this history covers.",
    );
  });
  const differences = Object.entries(ratiosOf(books)).flatMap(
    ([indicator, ratio]): Difference[] => {
      const [before, after] = [estimate(beforeRows, ratio), estimate(afterRows, ratio)];
      if (!(before.value + after.value > 0)) return [];
      const margin = T_VALUE * Math.sqrt(before.variance + after.variance);
      return [
        {
          indicator: indicator as Indicator,
          before: before.value,
          after: after.value,
          margin: Number.isNaN(margin) ? undefined : margin,
          verdict: verdictOn(after.value - before.value, margin),
        },
      ];
    },
  );
  return { before: sideOf(books, beforeRows), after: sideOf(books, afterRows), differences };
}

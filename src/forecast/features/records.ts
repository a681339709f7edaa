import { widened } from "../../core/columns.ts";
import { codesOf, OUTCOME_CODES } from "../../core/outcome.ts";
import { HOUR, MINUTE } from "../../core/units.ts";

const FIELDS = [
  "ended",
  /** Shares of failures that fade over about 2 and 50 jobs. */
  "quickShare",
  "slowShare",
  /** The same, with a burst of identical jobs counting little more than one job. */
  "burstShare",
  "burstWeight",
  "lastEnd",
  /** The group's term in the running regression, and how much evidence stands behind it. */
  "leaning",
  "leaningWeight",

  // The rest are kept for close kin only.
  /** Submitted and not ended; and of those, started. */
  "open",
  "running",
  /** Shares that fade over about 8 jobs. */
  "middleShare",
  "cancelShare",
  "atLimitShare",
  "earlyShare",
  /** Shares of failures among the attempts that ran for ten minutes, and for an hour. */
  "longShare",
  "longerShare",
  "lastOutcome",
  /** How many in a row have failed; negative, how many have completed. */
  "streak",
  /** The outcome of the ended job that was submitted last, and when that was. */
  "newestOutcome",
  "newestSubmit",
  "lastSubmit",
  "lastStart",
  "lastFailure",
  "lastSuccess",
  /** When a job last ended without having run. */
  "lastWithdrawal",
  /** Logarithms of seconds, as fading means. */
  "submitGap",
  "lastRun",
  "completedRun",
  "completedRunVariance",
  "longestCompletedRun",
  "failedRun",
  /** The share of its time limit that the last attempt used. */
  "lastUse",
  /** What the last job asked for. */
  "lastCpus",
  "lastMemory",
  "lastLimit",
] as const;

export const Field: Readonly<Record<(typeof FIELDS)[number], number>> = codesOf(FIELDS);
const COUNTS = [
  Field.ended,
  Field.open,
  Field.running,
  Field.burstWeight,
  Field.streak,
  Field.leaning,
  Field.leaningWeight,
];
const BLANK_OF_CLOSE_KIN = Float64Array.from(FIELDS, (_, field) =>
  COUNTS.includes(field) ? 0 : NaN,
);
const BLANK = BLANK_OF_CLOSE_KIN.subarray(0, Field.open);
/** An attempt that used this share of its limit ran into it, whatever its outcome is called. */
const AT_LIMIT = 0.98;
/** An attempt that ends within this time hardly began its work. */
export const EARLY_SECONDS: number = 2 * MINUTE;

export interface Ending {
  readonly outcome: number;
  /** 1 unless it completed. */
  readonly failure: number;
  readonly limitShare: number;
  readonly submit: number;
  readonly end: number;
  readonly seconds: number;
  readonly logSeconds: number;
  readonly burstWeight: number;
}

/** The running records of groups of jobs. A record is an offset into `values`; NaN is unknown. */
export class Records {
  values: Float64Array = new Float64Array(64 * FIELDS.length);
  /** By slot: its record. The one after the last is where the next will begin. */
  #starts = new Int32Array(64);
  #count = 0;

  /** Slots must be new in order, as a `KeyIndex` gives them. */
  recordAt(slot: number, isOfCloseKin: boolean): number {
    const record = this.#starts[slot];
    if (slot < this.#count) return record;
    const blank = isOfCloseKin ? BLANK_OF_CLOSE_KIN : BLANK;
    const end = record + blank.length;
    if (end > this.values.length) this.values = widened(this.values, 2 * end);
    if (++this.#count === this.#starts.length)
      this.#starts = widened(this.#starts, 2 * this.#count);
    this.values.set(blank, record);
    this.#starts[this.#count] = end;
    return record;
  }

  /** The jobs that were open belong to an engine that is gone. */
  closeAll(): void {
    for (let slot = 0; slot < this.#count; slot++) {
      const record = this.#starts[slot];
      if (this.#starts[slot + 1] - record === BLANK.length) continue;
      this.values[record + Field.open] = this.values[record + Field.running] = 0;
    }
  }

  submitted(record: number, now: number): void {
    const { values } = this;
    const gapSeconds = now - values[record + Field.lastSubmit];
    if (gapSeconds >= 0) this.#fade(record + Field.submitGap, Math.log1p(gapSeconds), 0.3);
    values[record + Field.open]++;
    values[record + Field.lastSubmit] = now;
  }

  started(record: number, now: number): void {
    this.values[record + Field.running]++;
    this.values[record + Field.lastStart] = now;
  }

  closed(record: number, hasRun: boolean, now: number): void {
    this.values[record + Field.open]--;
    if (hasRun) this.values[record + Field.running]--;
    else this.values[record + Field.lastWithdrawal] = now;
  }

  ended(record: number, { failure, end, burstWeight }: Ending): void {
    const { values } = this;
    const even = 1 / ++values[record + Field.ended];
    this.#fade(record + Field.quickShare, failure, 0.5);
    this.#fade(record + Field.slowShare, failure, Math.max(even, 0.02));
    const weight = Math.min(30, values[record + Field.burstWeight] + burstWeight);
    values[record + Field.burstWeight] = weight;
    this.#fade(record + Field.burstShare, failure, burstWeight / weight);
    values[record + Field.lastEnd] = end;
  }

  /** What is noted for close kin, after `ended`. */
  endedInDetail(record: number, ending: Ending): void {
    const { values } = this;
    const { outcome, failure, end, seconds, limitShare } = ending;
    const middle = Math.max(1 / values[record + Field.ended], 0.125);
    const isAtLimit = outcome === OUTCOME_CODES.timeout || limitShare >= AT_LIMIT;
    this.#fade(record + Field.middleShare, failure, middle);
    this.#fade(record + Field.cancelShare, Number(outcome === OUTCOME_CODES.cancelled), middle);
    this.#fade(record + Field.atLimitShare, Number(isAtLimit), middle);
    this.#fade(record + Field.earlyShare, Number(seconds < EARLY_SECONDS), middle);
    if (seconds > 10 * MINUTE) this.#fade(record + Field.longShare, failure, 0.15);
    if (seconds > HOUR) this.#fade(record + Field.longerShare, failure, 0.15);

    const streak = values[record + Field.streak];
    values[record + Field.streak] = failure ? Math.max(0, streak) + 1 : Math.min(0, streak) - 1;
    values[record + Field.lastOutcome] = outcome;
    values[record + Field.lastUse] = limitShare;
    values[record + (failure ? Field.lastFailure : Field.lastSuccess)] = end;
    if (!(values[record + Field.newestSubmit] > ending.submit)) {
      values[record + Field.newestSubmit] = ending.submit;
      values[record + Field.newestOutcome] = outcome;
    }
    values[record + Field.lastRun] = ending.logSeconds;
    if (failure) this.#fade(record + Field.failedRun, ending.logSeconds, 0.2);
    else this.#completedIn(record, ending.logSeconds);
  }

  #completedIn(record: number, logSeconds: number): void {
    const { values } = this;
    const surprise = logSeconds - values[record + Field.completedRun];
    if (!Number.isNaN(surprise)) {
      this.#fade(record + Field.completedRunVariance, surprise * surprise, 0.1);
    }
    this.#fade(record + Field.completedRun, logSeconds, 0.2);
    const longest = record + Field.longestCompletedRun;
    this.#fade(longest, logSeconds, values[longest] > logSeconds ? 0.005 : 1);
  }

  #fade(at: number, latest: number, rate: number): void {
    const mean = this.values[at];
    this.values[at] = Number.isNaN(mean) ? latest : mean + rate * (latest - mean);
  }
}

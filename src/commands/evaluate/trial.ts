import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { DAY, HOUR, parseDuration } from "../../core/units.ts";
import { parseMoment } from "../../history/moment.ts";
import type { ReadOptions } from "../../history/options.ts";
import { type Timeline, timelineOf } from "../walk/timeline.ts";

/** A history, cut into a past to learn from and a future to score. */
export interface Trial {
  readonly history: History;
  readonly timeline: Timeline;
  readonly from: number;
  /** The rows that started and ended: before the cut, and submitted from it on. */
  readonly past: Int32Array;
  readonly scored: Int32Array;
  /** The rows submitted from the cut on that were still running when the history ends. */
  readonly unfinished: Int32Array;
  /** The edges of equal periods that cover the scored submissions. */
  readonly periods: number[];
}

const MOST_PERIODS = 100;

/** `from` is seconds on the history's clock, a date, or a time since its first submission. */
export function trialOf(
  history: History,
  from?: number | string,
  options: ReadOptions = {},
): Trial {
  const timeline = timelineOf(history);
  const { rows, submit, start, end } = timeline;
  const isTold = (row: number): boolean => history.outcome[row] !== OUTCOME_CODES.unknown;
  const whole = rows.filter((row) => end[row] >= start[row] && isTold(row));
  if (whole.length === 0) {
    throw new InputError(
      rows.some(isTold)
        ? "No attempt in this history has an end or a run time, so there is no telling when its " +
            "outcome became known. Add those columns, or name yours with --map."
        : "No attempt in this history has a known outcome, so there is nothing to score. Name the " +
            "column with --map outcome=NAME, and its words with --outcomes.",
    );
  }
  const [first, last] = [submit[rows[0]], submit[whole[whole.length - 1]]];
  const middle = submit[whole[whole.length >> 1]];
  const cut =
    from === undefined ? middle : cutAt(String(from).trim(), history, [first, last], options);
  const scored = whole.filter((row) => submit[row] >= cut);
  if (scored.length === 0) {
    throw new InputError(
      `--from ${from}: no attempt that ended was submitted so late. Give ${first} to ${last}.`,
    );
  }
  const isUnfinished = (row: number): boolean =>
    history.outcome[row] === OUTCOME_CODES.unfinished && !Number.isNaN(start[row]);
  return {
    history,
    timeline,
    from: cut,
    past: whole.filter((row) => end[row] < cut),
    scored,
    unfinished: rows.filter((row) => submit[row] >= cut && isUnfinished(row)),
    periods: periodsCovering(submit[scored[0]], last),
  };
}

function cutAt(
  from: string,
  { hasDates }: History,
  [first, last]: readonly number[],
  options: ReadOptions,
): number {
  if (/^[\d.]+\s*[a-z]/i.test(from) && !/\d{4}$/.test(from)) return first + parseDuration(from);
  const seconds = parseMoment("--from", from, options);
  // A number far below a clock of dates can only count from the history's beginning.
  return hasDates && seconds <= last - first ? first + seconds : seconds;
}

function periodsCovering(first: number, last: number): number[] {
  const unit = last - first < 3 * DAY ? HOUR : DAY;
  const length = unit * Math.max(1, Math.ceil((last - first) / unit / MOST_PERIODS));
  const beginning = Math.floor(first / unit) * unit;
  const count = Math.floor((last - beginning) / length) + 1;
  return Array.from({ length: count + 1 }, (_, edge) => beginning + edge * length);
}

/** The period in which a row was submitted; the last one, if that was later still. */
export function periodOf({ timeline, periods }: Trial, row: number): number {
  const period = Math.floor((timeline.submit[row] - periods[0]) / (periods[1] - periods[0]));
  return Math.max(0, Math.min(periods.length - 2, period));
}

export function hasFailed({ outcome }: History, row: number): boolean {
  return outcome[row] !== OUTCOME_CODES.completed;
}

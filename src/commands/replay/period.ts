import { arrivalOf } from "../../backend/simulated/recorded-jobs.ts";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { JobId } from "../../core/jobs.ts";
import { parseDuration } from "../../core/units.ts";

/** The jobs that are scored: those that arrived from one time on, and before another. */
export interface Period {
  readonly from?: number;
  readonly to?: number;
}

/** Seconds on the history's clock, a date, a time since its first job, or a share of its jobs. */
export type Moment = number | string;

const DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?$/;

function timeOf(flag: string, moment: Moment, history: History): number {
  const text = String(moment).trim();
  if (text !== "" && Number.isFinite(Number(text))) return Number(text);
  if (DATE.test(text)) {
    if (!history.hasDates) throw new InputError(`${flag}: this history has no dates. Try 14d.`);
    const time = Date.parse(text.length > 10 ? `${text.replace(" ", "T")}Z` : text) / 1000;
    if (Number.isFinite(time)) return time;
  }
  const arrivals = history.submit.map((_, row) => arrivalOf(history, row)).sort();
  const percent = /^(\d\d?(?:\.\d+)?|100)%$/.exec(text);
  if (percent)
    return arrivals[Math.floor((Number(percent[1]) / 100) * arrivals.length)] ?? Infinity;
  try {
    return arrivals[0] + parseDuration(text);
  } catch {
    throw new InputError(
      `${flag} "${text}" is not a moment. Write seconds on the history's clock, a date such as ` +
        "2024-03-01, a time since the first job such as 14d, or a share of the jobs such as 50%.",
    );
  }
}

export function periodOf(history: History, from?: Moment, to?: Moment): Period {
  const period = {
    from: from === undefined ? undefined : timeOf("--from", from, history),
    to: to === undefined ? undefined : timeOf("--to", to, history),
  };
  if ((period.from ?? -Infinity) < (period.to ?? Infinity)) return period;
  throw new InputError("No time lies between --from and --to. Widen them.");
}

/** Jobs get their handles in order of arrival, so a period is a range of them. */
export function jobsWithin(
  { from = -Infinity, to = Infinity }: Period,
  history: History,
  rowOf: (job: JobId) => number,
  jobCount: number,
): [first: JobId, end: JobId] {
  const firstAt = (time: number): JobId => {
    let [low, high] = [0, jobCount];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (arrivalOf(history, rowOf(middle)) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return [firstAt(from), firstAt(to)];
}

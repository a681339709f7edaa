import { type History, runSeconds, textAt } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { rowsWhere, sortRows } from "../../history/order.ts";
import { checkKindsOfJob } from "./limits.ts";

/** When each row's attempt was submitted, started and ended. NaN: it never did. */
export interface Timeline {
  readonly submit: Float64Array;
  readonly start: Float64Array;
  readonly end: Float64Array;
  /** The rows that have a place in time, in order of submission. */
  readonly rows: Int32Array;
  /** How many attempts have no recorded start, and are taken to have started on submission. */
  readonly assumedStarts: number;
}

type Times = Pick<Timeline, "submit" | "start" | "end">;

const isKnown = (time: number): boolean => !Number.isNaN(time);

export function timelineOf(history: History): Timeline {
  checkKindsOfJob(history);
  const times = {
    submit: history.submit.slice(),
    start: history.start.slice(),
    end: history.end.slice(),
  };
  if (!Object.values(times).some((column) => column.some(isKnown))) queueUp(history, times);
  let assumedStarts = 0;
  for (let row = 0; row < history.length; row++) {
    if (fillIn(history, row, times)) assumedStarts++;
  }
  delayRetries(history, times);

  const { submit } = times;
  // Files are often in order of ending, which must not decide who was submitted first.
  const byId = (one: number, other: number): number => {
    const [oneId, otherId] = [textAt(history.job, one), textAt(history.job, other)];
    return oneId.length - otherId.length || Number(oneId > otherId) - Number(oneId < otherId);
  };
  const rows = rowsWhere(history.length, (row) => isKnown(submit[row]));
  sortRows(rows, (one, other) => submit[one] - submit[other] || byId(one, other));
  return { ...times, rows, assumedStarts };
}

/** With no times at all, the rows are taken to have run one after another. */
function queueUp(history: History, { submit, end }: Times): void {
  for (let row = 0, clock = 0; row < history.length; row++) {
    submit[row] = clock;
    clock += runSeconds(history, row) || 0;
    if (history.outcome[row] !== OUTCOME_CODES.cancelled) end[row] = clock;
    clock++;
  }
}

/** Works out the times that a row leaves out. Returns whether its start had to be assumed. */
function fillIn(history: History, row: number, { submit, start, end }: Times): boolean {
  const outcome = history.outcome[row];
  const seconds = runSeconds(history, row);
  const hasNoEnd = !isKnown(end[row]);
  const hasRun =
    seconds > 0 ||
    outcome === OUTCOME_CODES.completed ||
    (!isKnown(history.end[row]) &&
      outcome !== OUTCOME_CODES.cancelled &&
      outcome !== OUTCOME_CODES.unfinished);
  const isAssumed = hasRun && !isKnown(start[row]) && !isKnown(history.end[row] - seconds);
  if (hasRun && !isKnown(start[row])) start[row] = isAssumed ? submit[row] : end[row] - seconds;
  if (!(submit[row] <= start[row]) && isKnown(start[row])) submit[row] = start[row];
  if (outcome === OUTCOME_CODES.unfinished) end[row] = NaN;
  else if (hasNoEnd) end[row] = start[row] + seconds;
  else end[row] = Math.max(end[row], isKnown(start[row]) ? start[row] : submit[row]);
  return isAssumed && isKnown(start[row]);
}

/** A retry that bears its job's first submission time would give away that the job will fail. */
function delayRetries(history: History, { submit, start, end }: Times): void {
  const { codes, labels } = history.job;
  const attemptCounts = new Int32Array(labels.size);
  for (const code of codes) attemptCounts[code]++;
  const repeated = rowsWhere(history.length, (row) => attemptCounts[codes[row]] > 1);
  const order = (row: number): number => (isKnown(start[row]) ? start[row] : Number.MAX_VALUE);
  sortRows(repeated, (one, other) => codes[one] - codes[other] || order(one) - order(other));
  for (let at = 1; at < repeated.length; at++) {
    const [earlier, row] = [repeated[at - 1], repeated[at]];
    if (codes[earlier] !== codes[row] || !(end[earlier] > submit[row])) continue;
    submit[row] = Math.min(end[earlier], order(row), isKnown(end[row]) ? end[row] : Infinity);
  }
}

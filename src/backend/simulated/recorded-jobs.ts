import { type History, runSeconds } from "../../core/history.ts";
import { NONE } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";

/** A history's attempts, gathered into the jobs that a replay submits. It holds for any seed. */
export interface RecordedJobs {
  readonly history: History;
  /** Each job's first row, in order of arrival. A job's place here is its handle in the engine. */
  readonly firstRows: Int32Array;
  /** By row: the recorded retry that followed it, or NONE. Absent if there are no retries. */
  readonly nextRows?: Int32Array;
  /** Rows that have no run time to replay: they never started, or had not ended. */
  readonly rowsWithoutRunTime: number;
}

/** When an attempt could first have started. A replay works out dependencies for itself. */
export function arrivalOf(history: History, row: number): number {
  const submit = history.submit[row];
  const eligible = history.eligible[row];
  if (eligible > submit && history.after.codes[row] === 0) return eligible;
  return Number.isNaN(submit) ? eligible || history.start[row] || 0 : submit;
}

export function nextRowOf({ nextRows }: RecordedJobs, row: number): number {
  return nextRows === undefined ? NONE : nextRows[row];
}

function rowsThatRan(history: History): Int32Array {
  const rows = new Int32Array(history.length);
  let count = 0;
  for (let row = 0; row < history.length; row++) {
    const hasEnded = history.outcome[row] !== OUTCOME_CODES.unfinished;
    if (hasEnded && runSeconds(history, row) >= 0) rows[count++] = row;
  }
  return rows.subarray(0, count);
}

function hasRetries({ job }: History, rows: Int32Array): boolean {
  const isSeen = new Uint8Array(job.labels.size);
  for (let index = 0; index < rows.length; index++) {
    const code = job.codes[rows[index]];
    if (isSeen[code]) return true;
    isSeen[code] = 1;
  }
  return false;
}

/** No retry follows such an outcome: a further attempt under the same id is new work. */
function isFinal(outcome: number): boolean {
  const { completed, cancelled, unknown } = OUTCOME_CODES;
  return outcome === completed || outcome === cancelled || outcome === unknown;
}

/** Fills `nextRows`, and gives the rows that begin a job. */
function linkRetries(history: History, rows: Int32Array, nextRows: Int32Array): Int32Array {
  const { job, attempt, start, end, outcome } = history;
  rows.sort(
    (one, other) =>
      job.codes[one] - job.codes[other] ||
      attempt[one] - attempt[other] ||
      start[one] - start[other] ||
      one - other,
  );
  let count = 0;
  let previous = NONE;
  for (const row of rows) {
    const isSameJob = previous !== NONE && job.codes[previous] === job.codes[row];
    // A replica that was stopped is the doing of a remedy, and says nothing of the job.
    if (isSameJob && outcome[row] === OUTCOME_CODES.stopped && start[row] < end[previous]) continue;
    if (isSameJob && !isFinal(outcome[previous])) nextRows[previous] = row;
    else rows[count++] = row;
    previous = row;
  }
  return rows.subarray(0, count).sort();
}

function sortByArrival(history: History, rows: Int32Array): void {
  let latest = -Infinity;
  let index = 0;
  for (; index < rows.length; index++) {
    const arrival = arrivalOf(history, rows[index]);
    if (arrival < latest) break;
    latest = arrival;
  }
  if (index === rows.length) return;
  const arrivals = new Float64Array(history.length);
  for (const row of rows) arrivals[row] = arrivalOf(history, row);
  // A plain array's sort merges the runs that are in order already; a typed one's does not.
  rows.set(Array.from(rows).sort((one, other) => arrivals[one] - arrivals[other]));
}

export function recordedJobs(history: History): RecordedJobs {
  const ran = rowsThatRan(history);
  const nextRows = hasRetries(history, ran) ? new Int32Array(history.length).fill(NONE) : undefined;
  const firstRows = nextRows ? linkRetries(history, ran, nextRows) : ran;
  sortByArrival(history, firstRows);
  return { history, firstRows, nextRows, rowsWithoutRunTime: history.length - ran.length };
}

import { runSeconds } from "../core/history.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { DAY } from "../core/units.ts";
import type { HistoryBuilder } from "./builder.ts";
import { REPEATED_ROW, type Tally } from "./reading.ts";

/** Slurm's ids wrap round, and no job waits this long between one attempt and the next. */
const REUSED_ID_GAP_SECONDS = 60 * DAY;

/** What a format knows about two rows with one id, beyond the rules that all share. */
export interface RepeatRules {
  /** The row at which each file began. Rows with no times are twins only across files. */
  readonly fileStarts: readonly number[];
  /** Rows that differ in this column belong to different jobs. */
  readonly scope?: Float64Array;
  isAnotherJob?(earlier: number, later: number): boolean;
  /** Folds `later` into `earlier` if the two are slices of one run, and says whether it did. */
  join?(earlier: number, later: number): boolean;
}

/** Calls `visit` with the rows, in the order read, of each id that has more than one. */
function forEachRepeatedId(table: HistoryBuilder, visit: (rows: number[]) => void): void {
  const { codes, labels } = table.job;
  const firstRow = new Int32Array(labels.size).fill(-1);
  const nextRow = new Int32Array(table.length);
  for (let row = table.length - 1; row >= 0; row--) {
    nextRow[row] = firstRow[codes[row]];
    firstRow[codes[row]] = row;
  }
  for (const first of firstRow) {
    if (first < 0 || nextRow[first] < 0) continue;
    const rows: number[] = [];
    for (let row = first; row >= 0; row = nextRow[row]) rows.push(row);
    visit(rows);
  }
}

/**
 * Settles what rows with one id are: one attempt given twice, attempts of one job, or different
 * jobs. It numbers the attempts that have no number, and gives the rows to remove, marked 1.
 */
export function settleRepeats(table: HistoryBuilder, tally: Tally, rules: RepeatRules): Uint8Array {
  const attempt = table.numbers("attempt").values;
  const history = table.finish();
  const { submit, start, end, outcome, cluster, job } = history;
  const isRemoved = new Uint8Array(table.length);
  const scopeOf = (row: number): number => rules.scope?.[row] || 0;
  const fileOf = (row: number): number => rules.fileStarts.findLastIndex((first) => first <= row);
  const isUnfinished = (row: number): boolean => outcome[row] === OUTCOME_CODES.unfinished;
  const timeOf = (row: number): number => submit[row] || start[row] || end[row] || 0;
  const startOf = (row: number): number => (Number.isNaN(start[row]) ? Infinity : start[row]);

  const isTwin = (one: number, other: number): boolean => {
    if (!Object.is(submit[one], submit[other])) return false;
    if (attempt[one] > 0 && attempt[other] > 0 && attempt[one] !== attempt[other]) return false;
    if (isUnfinished(one) || isUnfinished(other)) return !(Math.abs(start[one] - start[other]) > 0);
    const isAlike =
      outcome[one] === outcome[other] &&
      Object.is(start[one], start[other]) &&
      Object.is(runSeconds(history, one), runSeconds(history, other));
    const isTimeless = Number.isNaN(start[one]) && Number.isNaN(submit[one]);
    const mayRecur = isTimeless && outcome[one] !== OUTCOME_CODES.completed;
    return isAlike && (!mayRecur || fileOf(one) !== fileOf(other));
  };

  const settleJob = (rows: number[], isFirstWithId: boolean): void => {
    const kept: number[] = [];
    for (const row of rows) {
      const twin = kept.slice(-8).find((earlier) => isTwin(earlier, row));
      if (twin !== undefined && rules.join?.(twin, row)) isRemoved[row] = 1;
      else if (twin !== undefined) {
        if (isUnfinished(twin) && !(isUnfinished(row) && startOf(row) > startOf(twin))) {
          table.copyRow(row, twin);
        }
        isRemoved[row] = 1;
        tally.leaveOut(REPEATED_ROW, `job ${job.labels.label(job.codes[row])}`);
      } else if (kept.length > 0 && rules.join?.(kept[kept.length - 1], row)) isRemoved[row] = 1;
      else kept.push(row);
    }
    numberAttempts(kept, isFirstWithId);
  };

  const numberAttempts = (rows: number[], isFirstWithId: boolean): void => {
    const id = job.codes[rows[0]];
    let code = isFirstWithId ? id : table.job.labels.twin(id);
    const numbers = new Set<number>();
    for (const [index, row] of rows.entries()) {
      const earlier = rows[index - 1];
      const isAnotherJob =
        attempt[row] > 0
          ? numbers.has(attempt[row])
          : index > 0 &&
            (timeOf(row) - (end[earlier] || timeOf(earlier)) > REUSED_ID_GAP_SECONDS ||
              rules.isAnotherJob?.(earlier, row));
      if (isAnotherJob) {
        code = table.job.labels.twin(id);
        numbers.clear();
      }
      job.codes[row] = code;
      attempt[row] ||= numbers.size + 1;
      numbers.add(attempt[row]);
    }
  };

  const byScope = (one: number, other: number): number =>
    cluster.codes[one] - cluster.codes[other] || scopeOf(one) - scopeOf(other);
  forEachRepeatedId(table, (rows) => {
    rows.sort(
      (one, other) =>
        byScope(one, other) || timeOf(one) - timeOf(other) || startOf(one) - startOf(other) || 0,
    );
    for (let from = 0, to = 1; from < rows.length; to++) {
      if (to < rows.length && byScope(rows[from], rows[to]) === 0) continue;
      settleJob(rows.slice(from, to), from === 0);
      from = to;
    }
  });
  for (let row = 0; row < table.length; row++) attempt[row] ||= 1;
  return isRemoved;
}

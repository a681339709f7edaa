import { textAt } from "../../core/history.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../../core/outcome.ts";
import { DAY, HOUR } from "../../core/units.ts";
import type { Amount, Books } from "./books.ts";
import { Leaders } from "./leaders.ts";
import { codeSet } from "./verdicts.ts";
import type { Workload, Workloads } from "./workloads.ts";

/** Work that failed, was submitted again, and failed the same way, with no success between. */
export interface Chain {
  workload: Workload;
  outcome: Outcome;
  exitCode?: number;
  attempts: number;
  firstJob: string;
  lastJob: string;
  /** The attempts submitted after the first failure was there to be seen. */
  resubmitted: Amount;
}

export interface Chains {
  /** Chains of timeouts are apart, since a job that checkpoints makes them on purpose. */
  failures: { count: number; resubmitted: Amount };
  timeouts: { count: number; resubmitted: Amount };
  costliest: Chain[];
}

interface Streak {
  firstRow: number;
  lastRow: number;
  length: number;
  firstEnd: number;
  resubmittedRows: number[];
}

/** The endings that lie in the job itself. Others neither lengthen a chain nor break it. */
const IS_OWN_FAILURE = codeSet(["failed", "out-of-memory", "timeout"]);
const LONGEST_GAP_SECONDS = 7 * DAY;

/** For each job's code, how many attempts it had: 0, 1, or 2 for more. */
function attemptsByJob({ history }: Books): Uint8Array {
  const counts = new Uint8Array(history.job.labels.size);
  for (let row = 0; row < history.length; row++) {
    const job = history.job.codes[row];
    if (job > 0 && counts[job] < 2) counts[job]++;
  }
  return counts;
}

function exitCodeOf({ history }: Books, row: number): number | undefined {
  const code = history.exitCode[row];
  return history.outcome[row] === OUTCOME_CODES.failed && !Number.isNaN(code) ? code : undefined;
}

function endOf(books: Books, row: number): number {
  const end = books.history.end[row];
  return Number.isNaN(end) ? Infinity : end;
}

function continues(books: Books, { lastRow }: Streak, row: number): boolean {
  const gapSeconds = books.moment(row) - books.moment(lastRow) - books.hours[lastRow] * HOUR;
  return (
    books.history.outcome[row] === books.history.outcome[lastRow] &&
    exitCodeOf(books, row) === exitCodeOf(books, lastRow) &&
    !(gapSeconds > LONGEST_GAP_SECONDS)
  );
}

/** Calls `found` with each run of like failures among one workload's rows that was resubmitted. */
function findStreaks(
  books: Books,
  rows: Int32Array,
  attemptCounts: Uint8Array,
  found: (streak: Streak) => void,
): void {
  const { outcome, job, name, cpus } = books.history;
  const open = new Map<number, Streak>();
  for (const row of rows) {
    const isFailure = IS_OWN_FAILURE[outcome[row]] === 1;
    if (!isFailure && (open.size === 0 || outcome[row] !== OUTCOME_CODES.completed)) continue;
    // A job with attempts of its own is followed alone. Jobs with no name are told apart by size.
    const isRetried = attemptCounts[job.codes[row]] > 1;
    const line = isRetried ? job.codes[row] : -1 - (name.codes[row] > 0 ? 0 : cpus[row] || 0);
    const streak = open.get(line);
    if (streak && isFailure && continues(books, streak, row)) {
      if (isRetried || books.moment(row) >= streak.firstEnd) streak.resubmittedRows.push(row);
      streak.firstEnd = Math.min(streak.firstEnd, endOf(books, row));
      streak.lastRow = row;
      streak.length++;
      continue;
    }
    if (streak?.resubmittedRows.length) found(streak);
    if (isFailure) {
      const firstEnd = endOf(books, row);
      open.set(line, { firstRow: row, lastRow: row, length: 1, firstEnd, resubmittedRows: [] });
    } else if (streak) {
      open.delete(line);
    }
  }
  for (const streak of open.values()) if (streak.resubmittedRows.length > 0) found(streak);
}

/** `isResubmission` is 1 for each row that repeated a failure which was already known. */
export function chainsOf(
  books: Books,
  workloads: Workloads,
  top: number,
): { chains: Chains; isResubmission: Uint8Array } {
  const { history } = books;
  const attemptCounts = attemptsByJob(books);
  const isResubmission = new Uint8Array(history.length);
  const leaders = new Leaders<Streak>(top);
  const [failures, timeouts] = [0, 1].map(() => ({ count: 0, rows: [] as number[] }));
  const found = (streak: Streak): void => {
    const kind = history.outcome[streak.firstRow] === OUTCOME_CODES.timeout ? timeouts : failures;
    kind.count++;
    let weight = 0;
    for (const row of streak.resubmittedRows) {
      isResubmission[row] = 1;
      kind.rows.push(row);
      weight += books.weight(row);
    }
    leaders.offer(weight, streak);
  };
  for (let workload = 0; workload < workloads.count; workload++) {
    if (workloads.starts[workload + 1] - workloads.starts[workload] < 2) continue;
    findStreaks(books, workloads.rows(workload), attemptCounts, found);
  }

  const costliest = leaders.items().map(({ firstRow, lastRow, length, resubmittedRows }) => ({
    workload: workloads.describe(workloads.ofRow[firstRow]),
    outcome: OUTCOMES[history.outcome[firstRow]],
    exitCode: exitCodeOf(books, firstRow),
    attempts: length,
    firstJob: textAt(history.job, firstRow),
    lastJob: textAt(history.job, lastRow),
    resubmitted: books.amountOf(resubmittedRows),
  }));
  const chains = {
    failures: { count: failures.count, resubmitted: books.amountOf(failures.rows) },
    timeouts: { count: timeouts.count, resubmitted: books.amountOf(timeouts.rows) },
    costliest,
  };
  return { chains, isResubmission };
}

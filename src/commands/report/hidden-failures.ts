import type { History } from "../../core/history.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { Amount, Books } from "./books.ts";
import { Leaders } from "./leaders.ts";
import { exampleJobs, type Workload, type Workloads } from "./workloads.ts";

/** Attempts recorded as completed, although a step of theirs failed or ran out of memory. */
export interface HiddenFailures {
  total: Amount;
  costliest: { workload: Workload; amount: Amount; exampleJobs: string[] }[];
}

export const hidesFailure = (history: History, row: number): boolean =>
  history.hiddenFailure[row] === 1 && history.outcome[row] === OUTCOME_CODES.completed;

export function hiddenFailuresOf(books: Books, workloads: Workloads, top: number): HiddenFailures {
  const { history } = books;
  const rowsByWorkload = new Map<number, number[]>();
  for (let row = 0; row < history.length; row++) {
    if (!hidesFailure(history, row)) continue;
    const rows = rowsByWorkload.get(workloads.ofRow[row]);
    if (rows) rows.push(row);
    else rowsByWorkload.set(workloads.ofRow[row], [row]);
  }
  const leaders = new Leaders<number[]>(top);
  for (const rows of rowsByWorkload.values()) {
    leaders.offer(books.amountOf(rows)[books.measure], rows);
  }
  return {
    total: books.amountOf([...rowsByWorkload.values()].flat()),
    costliest: leaders.items().map((rows) => ({
      workload: workloads.describe(workloads.ofRow[rows[0]]),
      amount: books.amountOf(rows),
      exampleJobs: exampleJobs(history, rows),
    })),
  };
}

import { type History, runSeconds } from "../../core/history.ts";
import type { Rates } from "../rates.ts";
import { type Amount, Books, type ByOutcome, type Measure } from "./books.ts";
import { type Chains, chainsOf } from "./chains.ts";
import { type Change, type ChangeTotal, changesOf } from "./changes.ts";
import { type Comparison, comparisonOf } from "./comparison.ts";
import { type Breakdown, breakdownsOf, type Dimension } from "./groups.ts";
import { type HiddenFailures, hiddenFailuresOf } from "./hidden-failures.ts";
import { OutcomeSums } from "./outcome-sums.ts";
import { type OverTime, overTimeOf, type Period, periodOf } from "./over-time.ts";
import { endedAtLimit } from "./piles.ts";
import { type Resource, requestsOf, type Usage } from "./requests.ts";
import { type NodeFindings, suspectNodesOf } from "./suspect-nodes.ts";
import { type Totals, totalsOf } from "./verdicts.ts";
import { Workloads } from "./workloads.ts";

export interface AnalysisOptions extends Rates {
  /** By default CPU hours; where most CPUs are unknown, run hours; with no times, attempts. */
  measure?: Measure;
  /** How many lines each ranking has. */
  top?: number;
  /** Two periods to compare, in the history's seconds. */
  periods?: readonly [before: Period, after: Period];
}

export interface Analysis {
  /** What rankings and shares go by. */
  measure: Measure;
  /** Whether times are Unix time or the trace's own clock. */
  hasDates: boolean;
  period?: Period;
  totals: Totals;
  byOutcome: ByOutcome;
  /** Those recorded as failed or cancelled that ended at their time limit. */
  endedAtLimit: Amount;
  /** Attempts that add no hours because their run time is unknown, or no CPU hours. */
  unmeasured: { withoutRunTime: number; withoutCpus: number };
  changes: Change[];
  changeTotals: ChangeTotal[];
  comparison?: Comparison;
  overTime?: OverTime;
  by: Partial<Record<Dimension, Breakdown>>;
  requests: Partial<Record<Resource, Usage>>;
  chains: Chains;
  hiddenFailures: HiddenFailures;
  nodes: NodeFindings;
}

const DEFAULT_TOP = 10;

/** Where the compute of a history went, and which changes would have saved most. */
export function analyseHistory(history: History, options: AnalysisOptions = {}): Analysis {
  const { top = DEFAULT_TOP, periods } = options;
  const books = new Books(history, options, options.measure);
  const workloads = new Workloads(history);
  const comparison = periods && comparisonOf(books, workloads.byTime, periods);

  const sums = new OutcomeSums(books, 1);
  const unmeasured = { withoutRunTime: 0, withoutCpus: 0 };
  const atLimit: number[] = [];
  for (let row = 0; row < history.length; row++) {
    sums.add(0, row);
    if (endedAtLimit(books, row)) atLimit.push(row);
    if (books.cpuHours[row] > 0) continue;
    if (!(runSeconds(history, row) >= 0)) unmeasured.withoutRunTime++;
    else if (Number.isNaN(history.cpus[row])) unmeasured.withoutCpus++;
  }
  const byOutcome = sums.byOutcome(0);
  const period = periodOf(books);
  const { chains, isResubmission } = chainsOf(books, workloads, top);
  const { nodes, blames } = suspectNodesOf(books, workloads);
  return {
    measure: books.measure,
    hasDates: history.hasDates,
    period,
    totals: totalsOf(books, byOutcome),
    byOutcome,
    endedAtLimit: books.amountOf(atLimit),
    unmeasured,
    ...changesOf(books, workloads, { blames, isResubmission }),
    comparison,
    overTime: period && overTimeOf(books, period),
    by: breakdownsOf(books, top),
    requests: requestsOf(books, workloads, top),
    chains,
    hiddenFailures: hiddenFailuresOf(books, workloads, top),
    nodes,
  };
}

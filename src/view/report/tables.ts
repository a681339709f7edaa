// The report's tables as text, for the terminal and the page alike.
import type {
  Amount,
  Breakdown,
  Comparison,
  Difference,
  Dimension,
  Group,
  Indicator,
  Report,
  Usage,
} from "../../commands/report/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatNumber, formatPercent } from "../numbers.ts";
import { counted, formatCount, type TextTable } from "../terminal.ts";
import {
  DIMENSION_NAMES,
  KIND_NAMES,
  MEASURE_NAMES,
  measuresOf,
  momentWords,
  nameWords,
  OUTCOME_ORDER,
  savingWords,
  shareOf,
  workloadWords,
} from "./words.ts";

const capitalized = (text: string): string => text[0].toUpperCase() + text.slice(1);
const measureName = (report: Report): string => capitalized(MEASURE_NAMES[report.measure]);

function expenseColumns({ totals: { all } }: Report): [string, "cost" | "energyKwh"][] {
  const columns: [string, "cost" | "energyKwh"][] = [
    ["Cost", "cost"],
    ["kWh", "energyKwh"],
  ];
  return columns.filter(([, key]) => all[key] !== undefined);
}

export function outcomeTable(report: Report): TextTable {
  const measures = [...new Set(["attempts" as const, ...measuresOf(report)])];
  const expenses = expenseColumns(report);
  const row = (name: string, amount: Amount): string[] => [
    name,
    ...measures.map((measure) => formatNumber(amount[measure])),
    ...expenses.map(([, key]) => formatNumber(amount[key])),
    shareOf(amount, report.totals.all, report.measure),
  ];
  return {
    header: [
      "Outcome",
      ...measures.map((measure) => capitalized(MEASURE_NAMES[measure])),
      ...expenses.map(([name]) => name),
      "Share",
    ],
    rows: [
      ...OUTCOME_ORDER.flatMap((outcome) => {
        const amount = report.byOutcome[outcome];
        return amount ? [row(outcome, amount)] : [];
      }),
      row("all", report.totals.all),
    ],
  };
}

export function changeTotalsTable(report: Report): TextTable {
  return {
    header: ["The same change wherever it applies", "Places", "Saves", "Share"],
    rows: report.changeTotals.map((total) => {
      const { amount, share } = savingWords(report, total);
      return [KIND_NAMES[total.kind], formatCount(total.places), amount, share];
    }),
  };
}

export function groupsOf({ groups, others }: Breakdown): Group[] {
  return others ? [...groups, { ...others, name: counted(others.count, "other") }] : groups;
}

export function breakdownTable(report: Report, dimension: Dimension, groups: Group[]): TextTable {
  const { measure } = report;
  const measures = [...new Set(["attempts" as const, measure])];
  const verdicts = ["failed", "timedOut", "cancelled"] as const;
  return {
    header: [
      DIMENSION_NAMES[dimension],
      ...measures.map((one) => capitalized(MEASURE_NAMES[one])),
      ...["Failed", "Timed out", "Cancelled"],
    ],
    rows: groups.map(({ name, totals }) => [
      nameWords(name),
      ...measures.map((one) => formatNumber(totals.all[one])),
      ...verdicts.map((verdict) => shareOf(totals[verdict], totals.all, measure)),
    ]),
  };
}

export function unusedTable({ mostUnused }: Usage, unit: string): TextTable {
  return {
    header: ["Most left unused", "Runs", `Requested ${unit}`, "Used"],
    rows: mostUnused.map(({ workload, attempts, requested, used }) => [
      workloadWords(workload),
      formatCount(attempts),
      formatNumber(requested),
      formatPercent(used / requested),
    ]),
  };
}

export function chainsTable(report: Report): TextTable {
  return {
    header: ["Jobs", "Ending", "First and last", "Resubmitted", measureName(report)],
    rows: report.chains.costliest.map(({ workload, outcome, exitCode, resubmitted, ...chain }) => [
      workloadWords(workload),
      exitCode ? `exit code ${exitCode}` : outcome,
      [...new Set([chain.firstJob, chain.lastJob].map(nameWords))].join(", "),
      formatCount(resubmitted.attempts),
      formatNumber(resubmitted[report.measure]),
    ]),
    textColumns: 3,
  };
}

export function hiddenTable(report: Report): TextTable {
  return {
    header: ["Jobs", "Latest", "Runs", measureName(report)],
    rows: report.hiddenFailures.costliest.map(({ workload, amount, exampleJobs }) => [
      workloadWords(workload),
      exampleJobs.map(nameWords).join(", "),
      formatCount(amount.attempts),
      formatNumber(amount[report.measure]),
    ]),
    textColumns: 2,
  };
}

export function nodesTable(report: Report): TextTable {
  return {
    header: ["Node", "Runs", "Failed", "Expected", "By chance", "Owners hit", "Last failure"],
    rows: report.nodes.suspects.map((suspect) => [
      nameWords(suspect.node),
      formatCount(suspect.attempts),
      formatCount(suspect.failures),
      formatNumber(suspect.expectedFailures),
      formatPercent(Math.max(Number.MIN_VALUE, suspect.chance)),
      formatCount(suspect.owners),
      momentWords(report, suspect.lastFailure),
    ]),
  };
}

export function comparisonTable(report: Report, comparison: Comparison): TextTable {
  const unit = MEASURE_NAMES[report.measure];
  const names: Record<Indicator, string> = {
    failedShare: `Failed, of ${unit}`,
    timedOutShare: `Timed out, of ${unit}`,
    cancelledShare: `Cancelled, of ${unit}`,
    failedAttemptShare: "Failed, of attempts",
    unusedMemoryShare: "Memory left unused",
    meanWaitSeconds: "Mean wait",
  };
  const row = ({ indicator, before, after, margin, verdict }: Difference): string[] => {
    const format = indicator === "meanWaitSeconds" ? formatDuration : formatPercent;
    const noise = margin === undefined ? "" : `±${format(margin)}`;
    return [names[indicator], format(before), format(after), noise, verdict];
  };
  const sides = [comparison.before, comparison.after];
  return {
    header: ["", "Before", "After", "Noise", "Verdict"],
    rows: [
      ...[...new Set(["attempts" as const, report.measure])].map((measure) => [
        capitalized(MEASURE_NAMES[measure]),
        ...sides.map((side) => formatNumber(side.totals.all[measure])),
        ...["", ""],
      ]),
      ...comparison.differences.map(row),
    ],
  };
}

export const COMPARISON_CAUTION: string =
  "Noise is the 95% margin of the difference. A change in the mix of jobs moves these figures too.";

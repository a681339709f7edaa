import type { Change, Report } from "../../commands/report/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatNumber, formatPercent } from "../numbers.ts";
import { counted, paint, plain, type TextTable, table, wrapped } from "../terminal.ts";
import {
  breakdownTable,
  COMPARISON_CAUTION,
  chainsTable,
  changeTotalsTable,
  comparisonTable,
  groupsOf,
  hiddenTable,
  nodesTable,
  outcomeTable,
  unusedTable,
} from "./tables.ts";
import {
  caveats,
  chainsSentence,
  hiddenSentence,
  inMeasure,
  MEASURE_NAMES,
  NO_CHANGES,
  nodesSentence,
  periodWords,
  present,
  RESOURCE_WORDS,
  readingSentences,
  savingWords,
  shareOf,
  summaryLine,
  tracesOf,
} from "./words.ts";

const BLOCKS = " ▁▂▃▄▅▆▇█";
const MOST_UNUSED_SHOWN = 3;

const drawn = ({ header, rows, textColumns }: TextTable): string =>
  rows.length === 0 ? "" : table(header, rows, textColumns);

const section = (title: string, ...parts: string[]): string =>
  [paint("cyan", paint("bold", title)), ...parts].filter((part) => part !== "").join("\n");

function headline(report: Report): string {
  const { totals, measure } = report;
  const share = (part: typeof totals.all): string => shareOf(part, totals.all, measure);
  return wrapped(
    `Of ${inMeasure(totals.all, measure)}, ${share(totals.failed)} failed, ` +
      `${share(totals.timedOut)} timed out, ${share(totals.cancelled)} were cancelled ` +
      `and ${share(totals.completed)} completed. ${caveats(report).join(" ")}`.trim(),
  );
}

function changeText(report: Report, change: Change, index: number): string {
  const { amount, share, besides } = savingWords(report, change);
  const indent = "   ";
  return [
    paint("bold", `${index + 1}. ${wrapped(change.title, indent).trimStart()}`),
    paint("green", wrapped([`Saves ${amount} (${share})`, ...besides].join(", "), indent)),
    wrapped(`${change.evidence} ${change.action}`, indent),
    paint("dim", wrapped(tracesOf(report, change), indent)),
  ]
    .join("\n")
    .trimEnd();
}

function overTimeText({ overTime, measure }: Report): string {
  if (overTime === undefined || overTime.bins.length < 2) return "";
  const { bins, binSeconds } = overTime;
  const all = bins.map((bin) => present(bin.byOutcome));
  const strip = (name: string, leftOut: readonly string[]): string => {
    const values = all.map((amounts) =>
      amounts.reduce(
        (sum, [outcome, one]) => sum + (leftOut.includes(outcome) ? 0 : one[measure]),
        0,
      ),
    );
    const most = Math.max(...values);
    const blocks = values.map((value) => BLOCKS[Math.ceil((value / most) * 8) || 0]);
    if (most === 0) return "";
    return `${name}, up to ${formatNumber(most)}\n${blocks.join("").trimEnd()}`;
  };
  return section(
    `Over time, in ${MEASURE_NAMES[measure]} per ${formatDuration(binSeconds)}`,
    strip("All", []),
    strip("Failed, timed out or cancelled", ["completed", "unfinished", "unknown"]),
  );
}

function requestsText({ requests }: Report): string {
  const parts = present(requests).map(([resource, usage]) => {
    const { name, unit } = RESOURCE_WORDS[resource];
    const { attempts, requested, used } = usage;
    const asked = `${formatNumber(requested)} ${unit} requested`;
    const mostUnused = usage.mostUnused.slice(0, MOST_UNUSED_SHOWN);
    return [
      `${name}: ${counted(attempts, "completed run")} used ${formatPercent(used / requested)} of the ${asked}.`,
      drawn(unusedTable({ ...usage, mostUnused }, unit)),
    ]
      .join("\n")
      .trimEnd();
  });
  return parts.length === 0 ? "" : section("Requested against used", parts.join("\n\n"));
}

function comparisonText(report: Report): string {
  const { comparison } = report;
  if (comparison === undefined) return "";
  return section(
    "One period against another",
    `Before: submitted ${periodWords(report, comparison.before)}`,
    `After:  submitted ${periodWords(report, comparison.after)}`,
    drawn(comparisonTable(report, comparison)),
    paint("dim", COMPARISON_CAUTION),
  );
}

export function reportText(report: Report): string {
  const changes = report.changes.map((change, index) => changeText(report, change, index));
  return [
    `${paint("bold", summaryLine(report))}\n${headline(report)}`,
    section("The changes that would have saved most", changes.join("\n") || NO_CHANGES),
    drawn(changeTotalsTable(report)),
    comparisonText(report),
    section("Where the compute went", drawn(outcomeTable(report))),
    overTimeText(report),
    ...present(report.by).map(([dimension, breakdown]) =>
      drawn(breakdownTable(report, dimension, groupsOf(breakdown))),
    ),
    requestsText(report),
    section(
      "Resubmitted, and failed the same way",
      wrapped(chainsSentence(report)),
      drawn(chainsTable(report)),
    ),
    section(
      "Failures hidden behind COMPLETED",
      wrapped(hiddenSentence(report)),
      drawn(hiddenTable(report)),
    ),
    section("Nodes", nodesSentence(report), drawn(nodesTable(report))),
    // Not wrapped, since a note may hold a command to copy.
    section(
      "What was read",
      ...readingSentences(report).flatMap((note) => note.split("\n").map(plain)),
    ),
  ]
    .filter((part) => part !== "")
    .join("\n\n");
}

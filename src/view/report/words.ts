import type {
  Amount,
  Change,
  ChangeKind,
  Dimension,
  Measure,
  Period,
  Report,
  Resource,
  Workload,
} from "../../commands/report/index.ts";
import { abbreviate } from "../../core/abbreviate.ts";
import type { Outcome } from "../../core/outcome.ts";
import { formatDuration } from "../../core/units.ts";
import { formatMoment, formatNumber, formatPercent } from "../numbers.ts";
import { counted, formatCount } from "../terminal.ts";

export const MEASURE_NAMES: Readonly<Record<Measure, string>> = {
  cpuHours: "CPU hours",
  gpuHours: "GPU hours",
  memoryGibHours: "GiB hours",
  runHours: "run hours",
  attempts: "attempts",
};

/** Failures first, so that in a stack they share a baseline. */
export const OUTCOME_ORDER: readonly Outcome[] = [
  ...(["failed", "out-of-memory", "node-failure", "preempted", "lost"] as const),
  ...(["timeout", "cancelled", "stopped", "completed", "unfinished", "unknown"] as const),
];

export const DIMENSION_NAMES: Readonly<Record<Dimension, string>> = {
  user: "User",
  account: "Account",
  name: "Job name",
  queue: "Queue",
  size: "Size",
  cluster: "Cluster",
};

export const KIND_NAMES: Readonly<Record<ChangeKind, string>> = {
  "drain-node": "Drain bad nodes",
  "more-memory": "More memory where it ran out",
  "more-time": "More time, or checkpoints, at the limit",
  "stop-resubmitting": "No resubmitting after the same failure",
  "fix-errors": "Fix errors after their first failure",
  checkpoint: "Checkpoints against lost nodes and preemption",
  "expose-failures": "Stop scripts at a failed step",
  "fewer-cpus": "Fewer CPUs where they idle",
  "less-memory": "Less memory where it is unused",
  "review-cancels": "Review long runs that get cancelled",
};

export const RESOURCE_WORDS: Readonly<Record<Resource, { name: string; unit: string }>> = {
  memory: { name: "Memory", unit: MEASURE_NAMES.memoryGibHours },
  time: { name: "Time", unit: "hours" },
  cpu: { name: "CPUs", unit: MEASURE_NAMES.cpuHours },
};

/** The entries of a record whose values may be absent, with their keys' type kept. */
export function present<Key extends string, Value>(
  record: Partial<Record<Key, Value>>,
): [Key, Value][] {
  return Object.entries(record).filter(([, value]) => value !== undefined) as [Key, Value][];
}

/** The report's own measure, then the resources of which any was held. */
export function measuresOf({ measure, totals }: Report): Measure[] {
  const resources = (["cpuHours", "gpuHours", "memoryGibHours"] as const).filter(
    (resource) => totals.all[resource] > 0,
  );
  return [...new Set([measure, ...resources])];
}

export const inMeasure = (amount: Amount, measure: Measure): string =>
  `${formatNumber(amount[measure])} ${MEASURE_NAMES[measure]}`;

export const shareOf = (part: Amount, whole: Amount, measure: Measure): string =>
  formatPercent(part[measure] / whole[measure]);

export function expenseWords({ cost, energyKwh }: Amount): string[] {
  return [
    ...(cost ? [`cost ${formatNumber(cost)}`] : []),
    ...(energyKwh ? [`${formatNumber(energyKwh)} kWh`] : []),
  ];
}

/** A saving in the report's measure if it has any, and then whatever else goes with it. */
export function savingWords(
  report: Report,
  { saved, isUpperBound }: Pick<Change, "saved" | "isUpperBound">,
): { amount: string; share: string; besides: string[] } {
  const [main = report.measure, ...rest] = measuresOf(report).filter((one) => saved[one] > 0);
  return {
    amount: `${isUpperBound ? "up to " : ""}${inMeasure(saved, main)}`,
    share: shareOf(saved, report.totals.all, main),
    besides: [
      ...rest.filter((one) => one === "gpuHours").map((one) => inMeasure(saved, one)),
      ...expenseWords(saved),
    ],
  };
}

export function momentWords({ hasDates }: Report, seconds: number): string {
  if (!Number.isFinite(seconds)) return formatNumber(undefined);
  return hasDates ? formatMoment(seconds) : formatDuration(seconds);
}

export function periodWords(report: Report, { from, to }: Period): string {
  const clock = report.hasDates ? "UTC" : "on the history's own clock";
  return `${momentWords(report, from)} to ${momentWords(report, to)} ${clock}`;
}

export function summaryLine(report: Report): string {
  const { jobs, attempts } = report.reading;
  const counts =
    counted(jobs, "job") + (attempts === jobs ? "" : ` in ${counted(attempts, "attempt")}`);
  return report.period ? `${counts}, ${periodWords(report, report.period)}` : counts;
}

export function tracesOf(report: Report, { exampleJobs, lastSeen }: Change): string {
  return [
    exampleJobs.length > 0 && `Latest jobs: ${exampleJobs.join(", ")}.`,
    lastSeen !== undefined && `Last submitted at ${momentWords(report, lastSeen)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const NAME_LENGTH = 40;
const OWNER_LENGTH = 20;

export const nameWords = (name: string): string =>
  name === "" ? "(not recorded)" : abbreviate(name, NAME_LENGTH);

export function workloadWords({ name, ...rest }: Workload): string {
  const [owner] = present(rest).map(([kind, who]) => `${kind} ${abbreviate(who, OWNER_LENGTH)}`);
  if (name === undefined) return owner ?? "all jobs";
  return owner === undefined ? nameWords(name) : `${nameWords(name)} (${owner})`;
}

/** What the headline's shares would otherwise hide, where it is 1% or more. */
export function caveats({ totals, endedAtLimit, measure }: Report): string[] {
  const ofAll = (part: Amount, words: string): string[] =>
    part[measure] >= totals.all[measure] / 100
      ? [`${shareOf(part, totals.all, measure)} of all ${MEASURE_NAMES[measure]} ${words}.`]
      : [];
  return [
    ...ofAll(totals.unsettled, "have no outcome yet, or none on record"),
    ...ofAll(endedAtLimit, "are recorded as failed or cancelled, but ended at the time limit"),
  ];
}

export function chainsSentence({
  chains: { failures, timeouts },
  totals,
  measure,
}: Report): string {
  if (totals.all.runHours === 0) return "This history does not say when jobs ended.";
  if (failures.count + timeouts.count === 0) return "No job was resubmitted to fail the same way.";
  const spent = ({ count, resubmitted }: typeof failures, kind: string): string | false =>
    count > 0 &&
    `In ${counted(count, "chain")} of ${kind}, ${counted(resubmitted.attempts, "resubmission")} ` +
      `took ${inMeasure(resubmitted, measure)}.`;
  return [spent(failures, "failures"), spent(timeouts, "timeouts, which may be deliberate")]
    .filter(Boolean)
    .join(" ");
}

export function hiddenSentence({ hiddenFailures: { total }, measure }: Report): string {
  return total.attempts === 0
    ? "None was found. Only a history with job steps can show one."
    : `${counted(total.attempts, "attempt")} (${inMeasure(total, measure)}) ended as completed ` +
        "although a step failed or ran out of memory.";
}

export function nodesSentence({ nodes: { tested, suspects } }: Report): string {
  if (tested === 0) return "This history does not say where jobs ran.";
  const found = suspects.length === 0 ? "none" : formatCount(suspects.length);
  return `Of ${counted(tested, "node")}, ${found} failed more often than their jobs and chance explain.`;
}

const MOST_SOURCES = 3;

/** What was read, what was left out and what is missing, a sentence each. */
export function readingSentences({ reading, unmeasured, measure }: Report): string[] {
  const { sources, leftOut, evidenceRows } = reading;
  const formats = [...new Set(sources.map((source) => source.format))].join(", ");
  const listed =
    sources.length > MOST_SOURCES
      ? [
          `${sources[0].path} and ${counted(sources.length - 1, "more file")} (${formats}, ${counted(reading.rows, "row")})`,
        ]
      : sources.map(({ path, format, rows }) => `${path} (${format}, ${counted(rows, "row")})`);
  const evidence =
    evidenceRows > 0 ? `, with ${counted(evidenceRows, "row")} of steps or events` : "";
  return [
    `Read ${listed.join(", ")}: ${counted(reading.attempts, "attempt")}${evidence}.`,
    ...leftOut.map(
      ({ rows, reason, example }) =>
        `Left out ${counted(rows, "row")}: ${reason}${example && ` (${example})`}.`,
    ),
    leftOut.length === 0 && "No row was left out.",
    unmeasured.withoutRunTime > 0 &&
      `No hours are counted for ${counted(unmeasured.withoutRunTime, "attempt")} with no known run time` +
        (measure === "attempts" ? ", so this report goes by attempts." : "."),
    unmeasured.withoutCpus > 0 &&
      `No CPU hours are counted for ${counted(unmeasured.withoutCpus, "attempt")} with no known CPUs` +
        (measure === "runHours" ? ", so this report goes by hours of running." : "."),
    ...reading.notes,
  ].filter((sentence) => sentence !== false);
}

export const NO_CHANGES: string = "This history shows no loss that a change would have saved.";

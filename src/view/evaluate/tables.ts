import type { Evaluation, Savings, Scores, SweepPoint } from "../../commands/evaluate/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatMoment, formatNumber } from "../numbers.ts";
import { counted, type TextTable } from "../terminal.ts";

/** Forecasts differ by tenths of a percent, so these shares keep more digits than most. */
export const percent = (share: number): string => `${formatNumber(100 * share)}%`;
const fixed = (value: number | null, digits: number): string => value?.toFixed(digits) ?? "–";

export function summary(evaluation: Evaluation): string {
  const { from, hasDates, scored, learnedFrom, failingShare } = evaluation;
  const cut = hasDates
    ? `${formatMoment(from)} UTC`
    : `${formatDuration(from)} on the trace's clock`;
  return (
    `Scored ${counted(scored, "attempt")} from ${cut}, after ${formatNumber(learnedFrom)} ` +
    `earlier ones; ${percent(failingShare)} did not complete.`
  );
}

/** Each measure that the history allows, with a column for the model and for each baseline. */
export function scoresTable({ scores }: Evaluation): TextTable {
  const measures: [string, (scores: Scores) => string | null][] = [
    ["Wrong", ({ failure }) => percent(failure.errorShare)],
    ["False alarms", ({ failure }) => percent(failure.falseAlarmShare)],
    ["Missed failures", ({ failure }) => percent(failure.missedShare)],
    ["AUC", ({ failure }) => fixed(failure.auc, 3)],
    ["Brier score", ({ failure }) => fixed(failure.brier, 4)],
    ["Calibration error", ({ failure }) => percent(failure.calibrationError)],
    ["Cause named rightly", ({ cause }) => cause && percent(cause.rightShare)],
    ["Run time, typical error", ({ runTime }) => runTime && `×${fixed(runTime.typicalFactor, 2)}`],
    ["Run time, mean error", ({ runTime }) => runTime && formatDuration(runTime.meanErrorSeconds)],
    ["Run time in the 80% range", ({ runTime }) => runTime && percent(runTime.inRangeShare)],
    ["Memory wasted, GiB-hours", ({ memory }) => memory && formatNumber(memory.wastedGibHours)],
    ["Ran out of memory", ({ memory }) => memory && percent(memory.ranOutShare)],
  ];
  return {
    header: ["", ...scores.map(({ name }) => name)],
    rows: measures
      .filter(([, cell]) => cell(scores[0]) !== null)
      .map(([name, cell]) => [name, ...scores.map((one) => cell(one) ?? "")]),
  };
}

export function calibrationTable({ scores: [{ failure }] }: Evaluation): TextTable {
  const bins = failure.calibration;
  const whole = (share: number): string => `${Math.round(100 * share)}%`;
  return {
    header: ["Forecast", ...bins.map(({ chance }) => whole(chance))],
    rows: [
      ["Did not complete", ...bins.map(({ failingShare }) => whole(failingShare))],
      ["Attempts", ...bins.map(({ attempts }) => formatNumber(attempts))],
    ],
  };
}

export function remediesLead({ remedies }: Evaluation): string {
  return (
    `With a budget of ${percent(remedies.wrongShare)} of jobs stopped wrongly, tuned on the past ` +
    "alone. Every ending but completed counts as waste here, a cancel too."
  );
}

export function remediesTable({ remedies: { stop, grace, fixedAge } }: Evaluation): TextTable {
  const rules: [string, Savings][] = [
    ["stop", stop],
    ["grace", grace],
  ];
  if (fixedAge) rules.push([`all at ${formatDuration(fixedAge.ageSeconds)} (hindsight)`, fixedAge]);
  const row = (name: string, shareOf: (savings: Savings) => number): string[] => [
    name,
    ...rules.map(([, savings]) => percent(shareOf(savings))),
  ];
  const rowsBy = (field: "savedShareByOutcome" | "cutShareByResource", words: string): string[][] =>
    [...new Set(rules.flatMap(([, savings]) => Object.keys(savings[field])))].map((key) =>
      row(words + key, (savings) => (savings[field] as Record<string, number>)[key] ?? 0),
    );
  return {
    header: ["", ...rules.map(([name]) => name)],
    rows: [
      row("Net job time saved", (savings) => savings.netShare),
      ...rowsBy("savedShareByOutcome", "  saved: "),
      row("  thrown away in wrong stops", (savings) => savings.thrownAwayShare),
      ["Jobs stopped", ...rules.map(([, { stops }]) => formatNumber(stops))],
      row("Jobs stopped wrongly", (savings) => savings.wrongShare),
      row("Useful time lost", (savings) => savings.usefulLostShare),
      ...rowsBy("cutShareByResource", "Cut, by the paper's measure: "),
    ],
  };
}

export const featureWords = ({ features }: SweepPoint): string => features?.join("+") ?? "default";

export function sweepTable({ sweep }: Evaluation): TextTable {
  return {
    header: ["Model", "Features", "Window", "Wrong", "AUC", "Brier score"],
    textColumns: 3,
    rows: sweep.map((point) => [
      point.model,
      featureWords(point),
      point.windowSeconds === null ? "default" : formatDuration(point.windowSeconds),
      percent(point.errorShare),
      fixed(point.auc, 3),
      fixed(point.brier, 4),
    ]),
  };
}

export function notesOf({ notes, reading }: Evaluation): string[] {
  return [...notes, ...reading.notes];
}

import type { CauseScores, Evaluation } from "../../commands/evaluate/index.ts";
import { formatNumber } from "../numbers.ts";
import { paint, plain, type TextTable, table } from "../terminal.ts";
import {
  calibrationTable,
  notesOf,
  remediesLead,
  remediesTable,
  scoresTable,
  summary,
  sweepTable,
} from "./tables.ts";

function section(title: string, { header, rows, textColumns }: TextTable, lead?: string): string {
  const heading = paint("cyan", title);
  return [heading, ...(lead ? [lead] : []), table(header, rows, textColumns)].join("\n");
}

function confusionTable({ outcomes, confusion }: CauseScores): TextTable {
  return {
    header: ["Ended as \\ forecast", ...outcomes],
    rows: confusion.map((counts, row) => [outcomes[row], ...counts.map(formatNumber)]),
  };
}

export function evaluationText(evaluation: Evaluation): string {
  const { cause } = evaluation.scores[0];
  return [
    summary(evaluation),
    evaluation.sweep.length > 0 && section("Sweep", sweepTable(evaluation)),
    section("Forecasts", scoresTable(evaluation)),
    section("Calibration", calibrationTable(evaluation)),
    cause && cause.outcomes.length > 1 && section("Causes", confusionTable(cause)),
    section("Stopping early", remediesTable(evaluation), remediesLead(evaluation)),
    notesOf(evaluation).map(plain).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

import type { CauseScores, Evaluation } from "../../commands/evaluate/index.ts";
import { formatNumber } from "../numbers.ts";
import { paint, plain, table } from "../terminal.ts";
import {
  calibrationGrid,
  type Grid,
  notesOf,
  remediesGrid,
  remediesLead,
  scoresGrid,
  summary,
  sweepGrid,
} from "./tables.ts";

function section(title: string, { header, rows, textColumns }: Grid, lead?: string): string {
  const heading = paint("cyan", title);
  return [heading, ...(lead ? [lead] : []), table(header, rows, textColumns)].join("\n");
}

function confusionGrid({ outcomes, confusion }: CauseScores): Grid {
  return {
    header: ["Ended as \\ forecast", ...outcomes],
    rows: confusion.map((counts, row) => [outcomes[row], ...counts.map(formatNumber)]),
  };
}

export function evaluationText(evaluation: Evaluation): string {
  const { cause } = evaluation.scores[0];
  return [
    summary(evaluation),
    evaluation.sweep.length > 0 && section("Sweep", sweepGrid(evaluation)),
    section("Forecasts", scoresGrid(evaluation)),
    section("Calibration", calibrationGrid(evaluation)),
    cause && cause.outcomes.length > 1 && section("Causes", confusionGrid(cause)),
    section("Stopping early", remediesGrid(evaluation), remediesLead(evaluation)),
    notesOf(evaluation).map(plain).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

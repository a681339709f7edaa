import type { JobForecast, Prediction, Range } from "../commands/predict/index.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { formatNumber, formatPercent } from "./numbers.ts";
import { counted, paint, plain, table } from "./terminal.ts";

const MOST_SHOWN = 20;
/** Below this risk, a job with a sound request needs no words of its own. */
const NOTABLE_CHANCE = 0.2;

function rangeText(range: Range | null, format: (value: number) => string): string {
  if (range === null) return "unknown";
  return [...new Set([format(range.low), format(range.high)])].join(" to ");
}

function details(forecast: JobForecast): string {
  const { name, place, reasons, advice } = forecast;
  const lines = reasons.map((reason) => `  ${plain(reason)}`);
  if (advice.length > 0) lines.push("  Ask for:", ...advice.map((line) => `    ${line}`));
  return [`${paint("bold", plain(name))} (${plain(place)})`, ...lines].join("\n");
}

export function predictionText(prediction: Prediction): string {
  const { jobs, expectedFailures, learnedFrom, forecasts, notes } = prediction;
  const shown = forecasts.slice(0, MOST_SHOWN);
  const rows = shown.map((one) => [
    one.name,
    one.cause,
    formatNumber(one.jobs.length),
    formatPercent(one.failureChance),
    rangeText(one.runSeconds, formatDuration),
    rangeText(one.memoryBytes, formatSize),
  ]);
  const hidden = forecasts.length - shown.length;
  const failures = Number(expectedFailures.toFixed(expectedFailures < 10 ? 1 : 0));
  return [
    `Of ${counted(jobs, "job")}, expect about ${formatNumber(failures)} not to complete at the ` +
      `first attempt. Learned from ${counted(learnedFrom, "attempt")}.`,
    table(["Name", "If it fails", "Jobs", "Risk", "Run time", "Peak memory"], rows, 2),
    ...shown
      .filter((one) => one.failureChance >= NOTABLE_CHANCE || one.advice.length > 0)
      .map(details),
    ...(hidden > 0 ? [`${counted(hidden, "more kind")} of job, at less risk: see --json.`] : []),
    ...notes,
  ].join("\n\n");
}

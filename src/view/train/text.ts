import type { TrainProgress, TrainResult } from "../../commands/train/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatCompact, formatNumber } from "../numbers.ts";
import { counted, formatCount, paint, plain, shellWord, table } from "../terminal.ts";

/** Under this many held-out jobs, a few unlucky ones decide the mean. */
const FEW_JOBS = 1000;

export function trainingLine({ share, steps, latest, best, rivals }: TrainProgress): string {
  const others = rivals.map(
    (rival) => `${rival.schedule} ${formatNumber(rival.meanBoundedSlowdown)}`,
  );
  return (
    `${Math.floor(100 * share)}%, ${formatCompact(steps)} steps: slowdown ` +
    `${formatNumber(latest.slowdown)}, best ${formatNumber(best.slowdown)} (${others.join(", ")})`
  );
}

export const SCORE_HEADER: readonly string[] = [
  "Schedule",
  "Bounded slowdown",
  "Mean wait",
  "Longest wait",
];

export function scoreRows({ heldOut }: TrainResult): string[][] {
  return heldOut.map((score) => [
    score.schedule,
    formatNumber(score.meanBoundedSlowdown),
    formatDuration(score.meanWaitSeconds),
    formatDuration(score.longestWaitSeconds),
  ]);
}

export function verdictOf({ beats: { sjf, forecast }, keptAtSteps }: TrainResult): string {
  if (sjf && forecast) return "The agent beats both sjf and forecast on the held-out jobs.";
  const unbeaten = sjf ? "forecast" : forecast ? "sjf" : "sjf or forecast";
  const start = keptAtSteps === 0 ? " Training never improved on the untrained agent." : "";
  return (
    `The agent does not beat ${unbeaten} on the held-out jobs.${start} ` +
    "Train for longer or on more jobs, or use a built-in schedule."
  );
}

export function caveatOf({ heldOutJobs }: TrainResult): string {
  const few = heldOutJobs < FEW_JOBS ? " So few jobs prove little." : "";
  return `The best of many trials is partly luck.${few} Try it on later jobs before you rely on it`;
}

export function effortOf(result: TrainResult): string {
  const { steps, resumedAtSteps, seconds, trainingJobs, learner, wasInterrupted } = result;
  const resumed = resumedAtSteps > 0 ? `, going on from step ${formatCount(resumedAtSteps)}` : "";
  return (
    `Trained by ${learner} on ${counted(trainingJobs, "job")} for ` +
    `${counted(steps - resumedAtSteps, "step")} in ${formatDuration(seconds)}${resumed}` +
    `${wasInterrupted ? ", until interrupted" : ""}.`
  );
}

export function trainText(result: TrainResult): string {
  const { out, keptAtSteps, heldOutJobs, beats } = result;
  return [
    effortOf(result),
    `Wrote ${plain(out)}: the agent of step ${formatCount(keptAtSteps)}, which did best on the last ${counted(heldOutJobs, "job")}.`,
    "",
    table(SCORE_HEADER, scoreRows(result)),
    "",
    paint(beats.sjf && beats.forecast ? "green" : "yellow", verdictOf(result)),
    `${caveatOf(result)}:`,
    `  forestall replay HISTORY --schedule forecast,agent --agent ${shellWord(out)}`,
    "The same train command goes on from the checkpoint.",
  ].join("\n");
}

// Scores the default forecasts and `stop` on the public traces, beside LightGBM's published scores.
// Arguments: the traces to run (by default all). It fails if a trace breaks a promise.
import { table } from "../dist/view/terminal.js";
import { evaluateTrace, percent, TRACES } from "./forecast/traces.ts";

const MIB = 2 ** 20;
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TRACES);
const gains: number[] = [];

const lines = chosen.map((name) => {
  const { evaluation, wallSeconds, cpuSeconds, peakBytes } = evaluateTrace(name);
  const [model, last, constant] = evaluation.scores.map(({ failure }) => failure);
  const { stop } = evaluation.remedies;
  const { lightGbmBrier } = TRACES[name];
  const gain = lightGbmBrier && 1 - model.brier / lightGbmBrier;
  if (gain !== undefined) gains.push(gain);
  if (model.brier > constant.brier || stop.netShare < 0) process.exitCode = 1;
  const line = [
    ...[name, String(evaluation.scored), percent(model.errorShare), model.auc?.toFixed(3) ?? ""],
    ...[model, last, constant].map(({ brier }) => brier.toFixed(4)),
    gain === undefined ? "" : percent(gain),
    ...[stop.netShare, stop.wrongShare, stop.usefulLostShare].map(percent),
    ...[wallSeconds, cpuSeconds, peakBytes / MIB].map((value) => value.toFixed(0)),
  ];
  console.error(line.join("  "));
  return line;
});

const header = [
  ...["Trace", "Scored", "Wrong", "AUC", "Brier", "last", "constant", "Under LightGBM"],
  ...["stop nets", "Jobs wrongly", "Useful lost", "Seconds", "CPU", "MiB"],
];
console.log(table(header, lines));
if (gains.length > 0) {
  const mean = gains.reduce((total, gain) => total + gain) / gains.length;
  console.log(`Mean gain on LightGBM's Brier score, over ${gains.length} traces: ${percent(mean)}`);
}

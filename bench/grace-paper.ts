// The experiments of Rosà, Chen and Binder (2015) on Google 2011: their four models over windows and
// feature sets; then, for the best, the error by period, the grace sweep and the cuts by resource.
// Only the first day has requests and priorities, so it is run too, on windows of hours.
// Arguments: `day` or `month` (by default both), and the windows, such as 1d,10d.
import { sweepGrid } from "../dist/view/evaluate/tables.js";
import { table } from "../dist/view/terminal.js";
import { percent, TRACES, timeEvaluate } from "./forecast/traces.ts";

const PARTS = {
  day: { trace: TRACES["google-day"], windows: "1h,2h,4h,8h", features: "static,load,static+load" },
  month: { trace: TRACES.google, windows: "1d,5d,10d", features: "static+load" },
};
const SHOWN_GRACE_MINUTES = [0, 5, 10, 20, 40, 60, 120, 200];
const [chosen, givenWindows] = process.argv.slice(2);

for (const [name, { trace, windows, features }] of Object.entries(PARTS)) {
  if (chosen !== undefined && chosen !== name) continue;
  const { evaluation } = timeEvaluate(`grace-paper-${name}`, trace.path, [
    ...["--model", "lda,elda,qda,logistic", "--unguarded", "--window", givenWindows ?? windows],
    ...["--features", features, ...(trace.flags ?? [])],
  ]);
  const { header, rows, textColumns } = sweepGrid(evaluation);
  console.log(`\nThe ${name}\n${table(header, rows, textColumns)}`);

  const { errorByPeriod, falseAlarmsByPeriod } = evaluation.scores[0].failure;
  const { grace, graceSweep } = evaluation.remedies;
  const byPeriod = errorByPeriod.map((error, period) => [
    String(period + 1),
    ...[error, falseAlarmsByPeriod[period], grace.wrongShareByPeriod[period]].map((share) =>
      percent(share ?? 0),
    ),
  ]);
  console.log(
    `\n${table(["Period", `Wrong (${evaluation.model})`, "False alarms", "Stopped wrongly"], byPeriod)}`,
  );

  const fixed = graceSweep.filter(({ graceSeconds }) =>
    SHOWN_GRACE_MINUTES.includes(graceSeconds / 60),
  );
  const lines = [
    ...fixed.map((savings) => [`${savings.graceSeconds / 60} minutes`, savings] as const),
    ["tuned on the past", grace] as const,
  ].map(([period, { wrongShare, usefulLostShare, netShare, cutShareByResource }]) => [
    period,
    ...[wrongShare, usefulLostShare, netShare, ...Object.values(cutShareByResource)].map(percent),
  ]);
  const cuts = Object.keys(grace.cutShareByResource).map((resource) => `${resource} cut`);
  console.log(
    `\n${table(["Grace", "Stopped wrongly", "Useful lost", "Net time", ...cuts], lines)}`,
  );
}

import type { WaitMeasures } from "../../dist/commands/replay/waits.js";
import type { History } from "../../dist/core/history.js";
import { Random } from "../../dist/core/random.js";
import type { Constants } from "../../dist/schedule/forecast/constants.js";
import { ForecastSchedule } from "../../dist/schedule/forecast/forecast.js";
import { easy } from "../../dist/schedule/orderings.js";
import { perturbed, play } from "./play.ts";

const LEARNING_RATE = 0.3;
/** One chaotic run must not carry the search away. */
const MOST_DIFFERENCE = 0.5;

/** How far each constant is tried from its value, as a step in its logarithm. */
function spreadOf(name: string): number {
  if (/Cost$|Seconds$/.test(name)) return 0.8;
  return name === "endQuantile" ? 0.1 : 0.3;
}

/** Slowdown against EASY's, with penalties well short of the limits on mean and longest wait. */
function lossOf(ours: WaitMeasures, easys: WaitMeasures): number {
  const excess = (measure: keyof WaitMeasures, allowed: number): number =>
    Math.max(0, Math.log(ours[measure] / easys[measure] / allowed));
  return (
    Math.log(ours.meanBoundedSlowdown / easys.meanBoundedSlowdown) +
    2 * excess("meanWaitSeconds", 0.95) +
    1.2 * excess("longestWaitSeconds", 1.25)
  );
}

/** An evolution strategy: mirrored random steps on each log, and the mean of the later half. */
export function tuneConstants(
  logs: readonly History[],
  first: Constants,
  rounds: number,
): Constants {
  const random = new Random(1);
  const names = Object.keys(first) as (keyof Constants)[];
  const baselines = logs.map((history) => play(history, easy).all);
  const constantsAt = (steps: readonly number[]): Constants => {
    const values = names.map((name, at) => first[name] * Math.exp(steps[at] * spreadOf(name)));
    return Object.fromEntries(
      names.map((name, at) => [name, Number(values[at].toPrecision(2))]),
    ) as Constants;
  };
  const position = names.map(() => 0);
  const settled = names.map(() => 0);
  for (let round = 0; round < rounds; round++) {
    let meanLoss = 0;
    for (const [index, log] of logs.entries()) {
      const history = perturbed(log, round);
      const step = names.map(() => (random.chance(0.5) ? 1 : -1));
      const [ahead, behind] = [1, -1].map((sign) => {
        const constants = constantsAt(position.map((value, at) => value + sign * step[at]));
        const { all } = play(history, (context) => new ForecastSchedule(context, constants));
        return lossOf(all, baselines[index]);
      });
      const slope = Math.max(-MOST_DIFFERENCE, Math.min(MOST_DIFFERENCE, ahead - behind)) / 2;
      for (const at of names.keys()) position[at] -= LEARNING_RATE * slope * step[at];
      meanLoss += (ahead + behind) / 2 / logs.length;
    }
    if (round >= rounds / 2) for (const at of names.keys()) settled[at] += position[at];
    console.error(`Round ${round + 1} of ${rounds}: loss ${meanLoss.toFixed(3)}`);
  }
  return constantsAt(settled.map((sum) => sum / Math.floor(rounds / 2)));
}

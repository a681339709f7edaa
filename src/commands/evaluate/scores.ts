import { runSeconds } from "../../core/history.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { scoreFailure } from "./failure-scores.ts";
import type { Forecasts } from "./forecasts.ts";
import type { CauseScores, MemoryScores, RunTimeScores, Scores } from "./result.ts";
import { hasFailed, type Trial } from "./trial.ts";

/** Where `forecasts` gives no run time, `fallback`'s is scored. */
export function score(
  name: string,
  trial: Trial,
  forecasts: Forecasts,
  fallback: Forecasts,
): Scores {
  return {
    name,
    failure: scoreFailure(trial, forecasts.failureChance),
    cause: scoreCauses(trial, forecasts.cause),
    runTime: scoreRunTimes(trial, forecasts, fallback),
    memory: scoreMemory(trial, forecasts.memoryBytes),
  };
}

function scoreCauses({ history, scored }: Trial, causes: Float64Array): CauseScores | null {
  const failures = scored.filter((row) => hasFailed(history, row));
  if (failures.length === 0) return null;
  const counts = OUTCOMES.map(() => OUTCOMES.map(() => 0));
  for (const row of failures) counts[history.outcome[row]][causes[row]]++;
  const seen = [...OUTCOMES.keys()].filter((code) =>
    counts.some((forecast, truth) => forecast[code] + counts[code][truth] > 0),
  );
  return {
    rightShare: seen.reduce((total, code) => total + counts[code][code], 0) / failures.length,
    outcomes: seen.map((code) => OUTCOMES[code]),
    confusion: seen.map((truth) => seen.map((forecast) => counts[truth][forecast])),
  };
}

function scoreRunTimes(
  trial: Trial,
  forecasts: Forecasts,
  fallback: Forecasts,
): RunTimeScores | null {
  const { history } = trial;
  const timed = trial.scored.filter((row) => runSeconds(history, row) >= 0);
  if (timed.length === 0) return null;
  const factors = new Float64Array(timed.length);
  let [errorSeconds, inRange] = [0, 0];
  for (const [place, row] of timed.entries()) {
    const said = Number.isNaN(forecasts.runSeconds[row]) ? fallback : forecasts;
    const seconds = runSeconds(history, row);
    const ratio = (said.runSeconds[row] + 1) / (seconds + 1);
    factors[place] = Math.max(ratio, 1 / ratio);
    errorSeconds += Math.abs(said.runSeconds[row] - seconds);
    if (seconds >= said.shortestSeconds[row] && seconds <= said.longestSeconds[row]) inRange++;
  }
  return {
    typicalFactor: factors.sort()[timed.length >> 1],
    meanErrorSeconds: errorSeconds / timed.length,
    inRangeShare: inRange / timed.length,
  };
}

/** A grant that is too small wastes a whole run and is doubled, up to the original request. */
function scoreMemory({ history, scored }: Trial, grants: Float64Array): MemoryScores | null {
  const { memoryBytes, peakMemoryBytes } = history;
  const isMeasured = (row: number): boolean =>
    memoryBytes[row] > 0 && peakMemoryBytes[row] >= 0 && runSeconds(history, row) >= 0;
  const measured = scored.filter((row) => !hasFailed(history, row) && isMeasured(row));
  if (measured.length === 0) return null;
  let [byteSeconds, ranOut] = [0, 0];
  for (const row of measured) {
    const needBytes = Math.min(peakMemoryBytes[row], memoryBytes[row]);
    let [grantBytes, wastedBytes] = [grants[row], 0];
    if (grantBytes < needBytes) ranOut++;
    for (; grantBytes < needBytes; grantBytes = Math.min(2 * grantBytes, memoryBytes[row])) {
      wastedBytes += grantBytes;
    }
    byteSeconds += (wastedBytes + grantBytes - needBytes) * runSeconds(history, row);
  }
  return {
    attempts: measured.length,
    wastedGibHours: byteSeconds / GIB / HOUR,
    ranOutShare: ranOut / measured.length,
  };
}

import { type History, runSeconds } from "../../core/history.ts";
import { OUTCOME_CODES, OUTCOMES } from "../../core/outcome.ts";
import { MINUTE } from "../../core/units.ts";
import { GRACE_SECONDS } from "../../remedy/grace.ts";
import type { Forecasts } from "./forecasts.ts";
import type { RemedyScores, SavedResource, Savings } from "./result.ts";
import { periodOf, type Trial } from "./trial.ts";

/** From a minute to eleven days. */
const FIXED_AGES_SECONDS = Array.from({ length: 15 }, (_, doublings) => MINUTE * 2 ** doublings);

const share = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

function sizeColumns(history: History): [SavedResource, Float64Array][] {
  return [
    ["time", new Float64Array(history.length).fill(1)],
    ["cpu", history.cpus],
    ["memory", history.memoryBytes],
    ["disk", history.diskBytes],
    ["gpu", history.gpus],
  ];
}

/** Works out what stopping each row at a given age, or NaN for never, would have come to. */
export function savingsCalculator(trial: Trial): (ageOf: (row: number) => number) => Savings {
  const { history, timeline, scored, unfinished } = trial;
  const seconds = Float64Array.from(scored, (row) => runSeconds(history, row) || 0);
  const totalOf = (sizeOf: (row: number) => number): number =>
    seconds.reduce((total, run, place) => total + run * (sizeOf(scored[place]) || 0), 0);
  const resources = sizeColumns(history)
    .map(([name, sizes]) => ({ name, sizes, total: totalOf((row) => sizes[row]) }))
    .filter(({ total }) => total > 0);
  const allSeconds = totalOf(() => 1);
  const usefulSeconds = totalOf((row) => Number(history.outcome[row] === OUTCOME_CODES.completed));
  const lastEnd = scored.reduce((latest, row) => Math.max(latest, timeline.end[row]), -Infinity);
  const attemptsByPeriod = trial.periods.slice(1).map(() => 0);
  for (const row of scored) attemptsByPeriod[periodOf(trial, row)]++;

  return (ageOf) => {
    const saved = OUTCOMES.map(() => 0);
    const cuts = resources.map(() => 0);
    const wrongByPeriod = attemptsByPeriod.map(() => 0);
    let [stops, wrongStops, thrownSeconds, lostSeconds] = [0, 0, 0, 0];
    for (let place = 0; place < scored.length; place++) {
      const row = scored[place];
      const restSeconds = seconds[place] - ageOf(row);
      if (!(restSeconds > 0)) continue;
      stops++;
      for (let at = 0; at < cuts.length; at++)
        cuts[at] += restSeconds * (resources[at].sizes[row] || 0);
      if (history.outcome[row] !== OUTCOME_CODES.completed)
        saved[history.outcome[row]] += restSeconds;
      else {
        wrongStops++;
        wrongByPeriod[periodOf(trial, row)]++;
        thrownSeconds += ageOf(row);
        lostSeconds += seconds[place];
      }
    }
    const outliving = unfinished.filter((row) => timeline.start[row] + ageOf(row) < lastEnd);
    for (const row of outliving) {
      thrownSeconds += ageOf(row);
      wrongByPeriod[periodOf(trial, row)]++;
    }
    return {
      stops: stops + outliving.length,
      netShare: share(saved.reduce((total, part) => total + part) - thrownSeconds, allSeconds),
      savedShareByOutcome: Object.fromEntries(
        OUTCOMES.flatMap((name, code) =>
          saved[code] > 0 ? [[name, saved[code] / allSeconds]] : [],
        ),
      ),
      thrownAwayShare: share(thrownSeconds, allSeconds),
      wrongShare: (wrongStops + outliving.length) / scored.length,
      wrongShareByPeriod: attemptsByPeriod.map((attempts, period) =>
        attempts > 0 ? wrongByPeriod[period] / attempts : null,
      ),
      unfinishedStops: outliving.length,
      usefulLostShare: share(lostSeconds, usefulSeconds),
      cutShareByResource: Object.fromEntries(
        resources.map(({ name, total }, at) => [name, cuts[at] / total]),
      ),
    };
  };
}

export function scoreRemedies(
  trial: Trial,
  forecasts: Forecasts,
  wrongShare: number,
): RemedyScores {
  const savings = savingsCalculator(trial);
  const [fixedAge] = FIXED_AGES_SECONDS.map((ageSeconds) => ({
    ageSeconds,
    ...savings(() => ageSeconds),
  })).sort((one, other) => other.netShare - one.netShare);
  return {
    wrongShare,
    stop: savings((row) => forecasts.stopSeconds[row]),
    grace: savings((row) => forecasts.graceSeconds[row]),
    fixedAge: fixedAge.netShare > 0 ? fixedAge : null,
    graceSweep: GRACE_SECONDS.map((graceSeconds) => ({
      graceSeconds,
      ...savings((row) => (forecasts.failureChance[row] > 0.5 ? graceSeconds : NaN)),
    })),
  };
}

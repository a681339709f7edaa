import { runTimeForecaster } from "../../dist/commands/replay/forecaster.js";
import { Simulation } from "../../dist/commands/replay/simulate.js";
import type { History } from "../../dist/core/history.js";
import type { View } from "../../dist/core/policies.js";
import { RunTimes, runBinOf } from "../../dist/core/run-times.js";
import { type OddsSettings, RunTimeOdds } from "../../dist/forecast/run-time-odds.js";
import { easy } from "../../dist/schedule/orderings.js";
import { pool } from "./play.ts";

const FIELDS = ["weight", "halfCount", "memory", "staleSeconds"] as const;

/** A log as EASY runs it. An event is an attempt's start, or its complement for the end. */
interface Recording {
  readonly view: View;
  readonly events: number[];
}

function record(history: History): Recording {
  const events: number[] = [];
  const forecaster = {
    ...runTimeForecaster(),
    started: (attempt: number) => events.push(attempt),
    ended: (attempt: number) => events.push(~attempt),
  };
  const nodes = pool(history.capacity.cpus ?? NaN);
  const { view } = new Simulation({ history, nodes, schedule: easy, forecaster }).run().engine;
  return { view, events };
}

/** The log loss of the bins, and that of 10 s / run time, which is what slowdown turns on. */
function lossOn({ view: { jobs, attempts }, events }: Recording, settings: OddsSettings): number {
  const odds = new RunTimeOdds(settings);
  const times = new RunTimes();
  const view = { jobs, attempts, now: NaN };
  let loss = 0;
  for (const event of events) {
    const attempt = event < 0 ? ~event : event;
    view.now = event < 0 ? attempts.end[attempt] : attempts.start[attempt];
    if (event < 0) {
      odds.ended(view, attempt);
      continue;
    }
    odds.foresee(view, attempts.job[attempt], times);
    odds.started(view, attempt);
    const seconds = attempts.end[attempt] - attempts.start[attempt];
    const [truth, guess] = [10 / Math.max(10, seconds), 0.999 * 10 * times.meanInverse(10)];
    loss -= 5 * (truth * Math.log(guess) + (1 - truth) * Math.log(1 - guess));
    loss -= Math.log(times.chances[runBinOf(seconds)] + 1e-4);
  }
  return (2 * loss) / events.length;
}

function scaled(settings: OddsSettings, index: number, factor: number): OddsSettings {
  const field = FIELDS[index % FIELDS.length];
  const at = Math.floor(index / FIELDS.length);
  const witness = settings.witnesses[at];
  if (witness === undefined) return { ...settings, runningWeight: settings.runningWeight * factor };
  const value = Number(
    (witness[field] * factor ** (field === "staleSeconds" ? 2 : 1)).toPrecision(2),
  );
  const changed = { ...witness, [field]: field === "memory" ? Math.max(1, value) : value };
  return { ...settings, witnesses: settings.witnesses.with(at, changed) };
}

/** Moves one setting at a time for as long as that helps, in ever smaller steps. */
export function tuneOdds(histories: readonly History[], first: OddsSettings): OddsSettings {
  const recordings = histories.map(record);
  const lossOf = (settings: OddsSettings): number =>
    recordings.reduce((sum, recording) => sum + lossOn(recording, settings), 0) / recordings.length;
  let [best, bestLoss] = [first, lossOf(first)];
  for (const step of [2, 2]) {
    console.error(`Loss ${bestLoss.toFixed(4)}`);
    for (let index = 0; index <= FIELDS.length * first.witnesses.length; index++) {
      const before = best;
      for (const factor of [step, 1 / step]) {
        for (let isBetter = best === before; isBetter; ) {
          const tried = scaled(best, index, factor);
          const loss = lossOf(tried);
          isBetter = loss < bestLoss - 2e-4;
          if (isBetter) [best, bestLoss] = [tried, loss];
        }
      }
    }
  }
  console.error(`Loss ${bestLoss.toFixed(4)}`);
  return best;
}

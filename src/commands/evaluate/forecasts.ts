import type { Forecaster } from "../../core/forecaster.ts";
import { runSeconds } from "../../core/history.ts";
import { OUTCOME_CODES, OUTCOMES } from "../../core/outcome.ts";
import { HIGH, LOW, MEDIAN, memoryToGrant } from "../../forecast/advice.ts";
import { refitNow, Walk } from "../walk/walk.ts";
import { Rehearsal } from "./rehearsal.ts";
import { hasFailed, type Trial } from "./trial.ts";

/** What was forecast for each row of a history. NaN: nothing. */
export interface Forecasts {
  readonly failureChance: Float64Array;
  readonly cause: Float64Array;
  readonly runSeconds: Float64Array;
  readonly shortestSeconds: Float64Array;
  readonly longestSeconds: Float64Array;
  readonly memoryBytes: Float64Array;
  /** The ages at which `stop` and `grace` would have ended the attempt. */
  readonly stopSeconds: Float64Array;
  readonly graceSeconds: Float64Array;
}

export interface WalkSettings {
  /** Each further question costs a model of its own. */
  readonly asksOnlyFailure?: boolean;
  /** Given a budget of wrong stops, `stop` and `grace` are tried out too. */
  readonly wrongShare?: number;
  onProgress?(doneShare: number): void;
}

const JOBS_PER_REPORT = 256;

function noForecasts(length: number): Forecasts {
  const column = (): Float64Array => new Float64Array(length).fill(NaN);
  return {
    failureChance: column(),
    cause: column(),
    runSeconds: column(),
    shortestSeconds: column(),
    longestSeconds: column(),
    memoryBytes: column(),
    stopSeconds: column(),
    graceSeconds: column(),
  };
}

/** Walks a forecaster through the whole history, and notes what it says from the cut on. */
export function walkForward(
  trial: Trial,
  forecaster: Forecaster,
  settings: WalkSettings,
): Forecasts {
  const { history, timeline, from } = trial;
  const { asksOnlyFailure, wrongShare, onProgress } = settings;
  const forecasts = noForecasts(history.length);
  const walk = new Walk(history, timeline, forecaster);
  const { engine } = walk;
  const rehearsal =
    wrongShare === undefined ? undefined : new Rehearsal(engine, timeline, wrongShare, forecasts);
  walk.run({
    approaching: (time) => rehearsal?.lookBefore(time),
    submitted(job, row) {
      refitNow(engine);
      if (job % JOBS_PER_REPORT === 0) onProgress?.(job / timeline.rows.length);
      // Asking about the first job starts the refits, so that no forecast depends on the cut.
      if (timeline.submit[row] < from && job > 0) return;
      forecasts.failureChance[row] = forecaster.failureChance(job);
      if (asksOnlyFailure) return;
      forecasts.cause[row] = OUTCOME_CODES[forecaster.cause(job)];
      forecasts.runSeconds[row] = forecaster.runSeconds(job, MEDIAN);
      forecasts.shortestSeconds[row] = forecaster.runSeconds(job, LOW);
      forecasts.longestSeconds[row] = forecaster.runSeconds(job, HIGH);
    },
    started(attempt, row) {
      const job = engine.view.attempts.job[attempt];
      forecasts.memoryBytes[row] = memoryToGrant(forecaster, job, history.memoryBytes[row]);
      rehearsal?.started(attempt);
    },
    ended: (attempt) => rehearsal?.ended(attempt),
  });
  return forecasts;
}

/** One forecast for every job, from all that had ended by the cut; and memory as requested. */
export function constantForecasts({ history, past }: Trial): Forecasts {
  const forecasts = noForecasts(history.length);
  const counts = OUTCOMES.map(() => 0);
  const failures = past.filter((row) => hasFailed(history, row));
  for (const row of failures) counts[history.outcome[row]]++;
  const commonest =
    failures.length > 0 ? counts.indexOf(Math.max(...counts)) : OUTCOME_CODES.failed;
  const runs = Float64Array.from(past, (row) => runSeconds(history, row)).sort();
  const runAt = ({ quantile }: { quantile: number }): number =>
    runs[Math.floor(quantile * runs.length)] ?? 0;

  forecasts.failureChance.fill((failures.length + 0.5) / (past.length + 1));
  forecasts.cause.fill(commonest);
  forecasts.runSeconds.fill(runAt(MEDIAN));
  forecasts.shortestSeconds.fill(runAt(LOW));
  forecasts.longestSeconds.fill(runAt(HIGH));
  forecasts.memoryBytes.set(history.memoryBytes);
  return forecasts;
}

import type { Forecaster } from "../../core/forecaster.ts";
import { runSeconds } from "../../core/history.ts";
import type { JobId } from "../../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES } from "../../core/outcome.ts";
import { HIGH, LOW, MEDIAN, memoryToGrant, type Voice } from "../../forecast/advice.ts";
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
  /** A second voice, which learns what the forecaster does. */
  readonly baseline?: Voice;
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

function noteSubmission(voice: Voice, job: JobId, row: number, forecasts: Forecasts): void {
  forecasts.failureChance[row] = voice.failureChance(job);
  forecasts.cause[row] = OUTCOME_CODES[voice.cause(job)];
  forecasts.runSeconds[row] = voice.runSeconds(job, MEDIAN);
  forecasts.shortestSeconds[row] = voice.runSeconds(job, LOW);
  forecasts.longestSeconds[row] = voice.runSeconds(job, HIGH);
}

/**
 * Walks a forecaster through the whole history, and notes what it says from the cut on. Returns its
 * forecasts, and then the baseline's if there is one.
 */
export function walkForward(
  trial: Trial,
  forecaster: Forecaster,
  settings: WalkSettings,
): Forecasts[] {
  const { history, timeline, from } = trial;
  const { asksOnlyFailure, baseline, wrongShare, onProgress } = settings;
  const voices = baseline ? [forecaster, baseline] : [forecaster];
  const said = voices.map(() => noForecasts(history.length));
  const walk = new Walk(history, timeline, forecaster);
  const { engine } = walk;
  const rehearsal =
    wrongShare === undefined ? undefined : new Rehearsal(engine, timeline, wrongShare, said[0]);
  walk.run({
    approaching: (time) => rehearsal?.lookBefore(time),
    submitted(job, row) {
      refitNow(engine);
      if (job % JOBS_PER_REPORT === 0) onProgress?.(job / timeline.rows.length);
      // Asking about the first job starts the refits, so that no forecast depends on the cut.
      if (timeline.submit[row] < from && job > 0) return;
      if (asksOnlyFailure) said[0].failureChance[row] = forecaster.failureChance(job);
      else for (const [at, voice] of voices.entries()) noteSubmission(voice, job, row, said[at]);
    },
    started(attempt, row) {
      rehearsal?.started(attempt);
      if (asksOnlyFailure || timeline.submit[row] < from) return;
      const job = engine.view.attempts.job[attempt];
      for (const [at, voice] of voices.entries()) {
        said[at].memoryBytes[row] = memoryToGrant(voice, job, history.memoryBytes[row]);
      }
    },
    ended: (attempt) => rehearsal?.ended(attempt),
  });
  return said;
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

import { runSeconds } from "../../core/history.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import { saveTable } from "../../history/write.ts";
import type { Forecasts } from "./forecasts.ts";
import type { Trial } from "./trial.ts";

const CAUSES = { size: OUTCOMES.length, label: (code: number): string => OUTCOMES[code] };

/** Writes one row for each scored attempt, as CSV or Parquet. */
export async function saveForecasts(
  path: string,
  trial: Trial,
  forecasts: Forecasts,
): Promise<void> {
  const { history, scored } = trial;
  const rounded = (column: Float64Array, digits: number): Float64Array =>
    Float64Array.from(scored, (row) => Math.round(column[row] * 10 ** digits) / 10 ** digits);
  const stopSeconds = forecasts.stopSeconds.map((age, row) =>
    age < runSeconds(history, row) ? age : NaN,
  );
  await saveTable(path, "--forecasts", scored.length, {
    job: { codes: scored.map((row) => history.job.codes[row]), labels: history.job.labels },
    attempt: Float64Array.from(scored, (row) => history.attempt[row] || 1),
    failure_probability: rounded(forecasts.failureChance, 6),
    cause: { codes: scored.map((row) => forecasts.cause[row]), labels: CAUSES },
    run_seconds: rounded(forecasts.runSeconds, 3),
    memory_bytes: rounded(forecasts.memoryBytes, 0),
    stop_after_seconds: rounded(stopSeconds, 3),
  });
}

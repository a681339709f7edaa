import type { FailureScores } from "./result.ts";
import { hasFailed, periodOf, type Trial } from "./trial.ts";

const CALIBRATION_BINS = 10;
const ROC_POINTS = 100;

/** Scores the chance of failing that was forecast for each row. */
export function scoreFailure(trial: Trial, chances: Float64Array): FailureScores {
  const { history, scored, periods } = trial;
  const byPeriod = periods.slice(1).map(() => ({ attempts: 0, falseAlarms: 0, missed: 0 }));
  let squaredError = 0;
  for (const row of scored) {
    const failure = Number(hasFailed(history, row));
    const counts = byPeriod[periodOf(trial, row)];
    counts.attempts++;
    if (chances[row] > 0.5) counts.falseAlarms += 1 - failure;
    else counts.missed += failure;
    squaredError += (chances[row] - failure) ** 2;
  }
  const shareOf = (count: "falseAlarms" | "missed"): number =>
    byPeriod.reduce((total, period) => total + period[count], 0) / scored.length;
  return {
    errorShare: shareOf("falseAlarms") + shareOf("missed"),
    falseAlarmShare: shareOf("falseAlarms"),
    missedShare: shareOf("missed"),
    brier: squaredError / scored.length,
    ...ranking(trial, chances),
    ...calibration(trial, chances),
    errorByPeriod: byPeriod.map(({ attempts, falseAlarms, missed }) =>
      attempts > 0 ? (falseAlarms + missed) / attempts : null,
    ),
    falseAlarmsByPeriod: byPeriod.map(({ attempts, falseAlarms }) =>
      attempts > 0 ? falseAlarms / attempts : null,
    ),
  };
}

/** Lowers a threshold through the chances. Equal chances cross it together. */
function ranking(
  { history, scored }: Trial,
  chances: Float64Array,
): Pick<FailureScores, "auc" | "roc"> {
  const sortedChances = (isFailure: boolean): Float64Array =>
    Float64Array.from(
      scored.filter((row) => hasFailed(history, row) === isFailure),
      (row) => chances[row],
    )
      .sort()
      .reverse();
  const [failures, completions] = [sortedChances(true), sortedChances(false)];
  if (failures.length === 0 || completions.length === 0) return { auc: null, roc: [] };

  const roc: [number, number][] = [[0, 0]];
  let [caught, alarms, area] = [0, 0, 0];
  while (caught + alarms < scored.length) {
    const threshold = Math.max(failures[caught] ?? 0, completions[alarms] ?? 0);
    const [caughtBefore, alarmsBefore] = [caught, alarms];
    while (failures[caught] >= threshold) caught++;
    while (completions[alarms] >= threshold) alarms++;
    area += ((alarms - alarmsBefore) * (caught + caughtBefore)) / 2;
    const [x, y] = [alarms / completions.length, caught / failures.length];
    const [lastX, lastY] = roc[roc.length - 1];
    if (x + y - lastX - lastY >= 2 / ROC_POINTS || x + y === 2) roc.push([x, y]);
  }
  return { auc: area / failures.length / completions.length, roc };
}

function calibration(
  { history, scored }: Trial,
  chances: Float64Array,
): Pick<FailureScores, "calibration" | "calibrationError"> {
  const bins = Array.from({ length: CALIBRATION_BINS }, () => ({
    sum: 0,
    failures: 0,
    attempts: 0,
  }));
  for (const row of scored) {
    const bin = bins[Math.min(CALIBRATION_BINS - 1, Math.floor(chances[row] * CALIBRATION_BINS))];
    bin.sum += chances[row];
    bin.failures += Number(hasFailed(history, row));
    bin.attempts++;
  }
  return {
    calibrationError:
      bins.reduce((total, { sum, failures }) => total + Math.abs(sum - failures), 0) /
      scored.length,
    calibration: bins
      .filter(({ attempts }) => attempts > 0)
      .map(({ sum, failures, attempts }) => ({
        chance: sum / attempts,
        failingShare: failures / attempts,
        attempts,
      })),
  };
}

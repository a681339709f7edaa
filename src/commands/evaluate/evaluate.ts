import type { History } from "../../core/history.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import { LearnedForecaster } from "../../forecast/learned.ts";
import { checkTablePath } from "../../history/write.ts";
import { DEFAULT_WRONG_SHARE } from "../../remedy/early-stop.ts";
import { type HistoryOptions, loadHistory } from "../load-history.ts";
import { constantForecasts, walkForward } from "./forecasts.ts";
import type { Evaluation } from "./result.ts";
import { saveForecasts } from "./save-forecasts.ts";
import { scoreRemedies } from "./savings.ts";
import { score } from "./scores.ts";
import { type Choices, combinationsOf, tryCombination } from "./sweep.ts";
import { hasFailed, type Trial, trialOf } from "./trial.ts";

export interface EvaluateOptions extends HistoryOptions, Choices {
  /** Files or folders. */
  history: readonly string[];
  /** Seconds on the history's clock, a date, or a time after its first submission such as `"14d"`. */
  from?: number | string;
  seed?: number;
  /** Lets the model speak alone, even where the simple rule has lately done better. */
  unguarded?: boolean;
  /** The share of jobs that `stop` and `grace` may stop wrongly. */
  wrongStops?: number;
  /** Where to write each scored attempt's forecasts, as `.csv` or `.parquet`. */
  forecasts?: string;
}

const FEW_ATTEMPTS = 200;

/** Scores forecasts by walking forward through a history. After a sweep, its best is shown in full. */
export async function evaluate(options: EvaluateOptions): Promise<Evaluation> {
  const {
    seed = 1,
    wrongStops: wrongShare = DEFAULT_WRONG_SHARE,
    unguarded: isUnguarded,
  } = options;
  const combinations = combinationsOf(options);
  if (options.forecasts !== undefined) await checkTablePath(options.forecasts, "--forecasts");
  const { history, reading } = await loadHistory(options.history, options);
  const trial = trialOf(history, options.from, options);
  const reporter = (stage: string) => (doneShare: number) =>
    options.onProgress?.(`${stage}: ${Math.floor(100 * doneShare)}% of the history`);

  const sweep = (combinations.length > 1 ? combinations : []).map((combination, at) =>
    tryCombination(trial, combination, seed, reporter(`Sweep ${at + 1} of ${combinations.length}`)),
  );
  const errors = sweep.map((point) => point.errorShare);
  const { model, ...settings } = combinations[Math.max(0, errors.indexOf(Math.min(...errors)))];

  const forecaster = createForecaster(model, { ...settings, seed, isUnguarded });
  const baseline = forecaster instanceof LearnedForecaster ? forecaster.rule : undefined;
  const onProgress = reporter(model);
  const [forecasts, last] = walkForward(trial, forecaster, { baseline, wrongShare, onProgress });
  const constant = constantForecasts(trial);
  const scores = [score(model, trial, forecasts, constant)];
  if (last) scores.push(score("last", trial, last, constant));
  scores.push(score("constant", trial, constant, constant));
  options.onProgress?.("");
  if (options.forecasts !== undefined) await saveForecasts(options.forecasts, trial, forecasts);

  return {
    model,
    seed,
    from: trial.from,
    hasDates: history.hasDates,
    learnedFrom: trial.past.length,
    scored: trial.scored.length,
    failingShare: failingShare(history, trial.scored),
    periods: trial.periods,
    scores,
    remedies: scoreRemedies(trial, forecasts, wrongShare),
    sweep,
    notes: notesOn(trial, sweep.length > 0),
    reading,
  };
}

function failingShare(history: History, rows: Int32Array): number {
  return rows.filter((row) => hasFailed(history, row)).length / rows.length;
}

function notesOn({ timeline, scored }: Trial, isSwept: boolean): string[] {
  const notes: string[] = [];
  if (timeline.assumedStarts > 0) {
    notes.push(
      `${timeline.assumedStarts} attempts have no start time and are taken to have started at ` +
        "once. Their outcomes were really known later, so these scores may flatter.",
    );
  }
  if (scored.length < FEW_ATTEMPTS)
    notes.push("So few attempts are scored that chance plays a large part.");
  if (isSwept) {
    notes.push(
      "The sweep's winner was chosen on the attempts that it is scored on. Confirm it on later ones.",
    );
  }
  return notes;
}

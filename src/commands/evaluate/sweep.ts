import { InputError } from "../../core/errors.ts";
import { chooseName } from "../../core/suggest.ts";
import { FEATURE_SETS, type FeatureSet } from "../../forecast/features/columns.ts";
import { createForecaster, MODEL_NAMES, type ModelName } from "../../forecast/forecasters.ts";
import { scoreFailure } from "./failure-scores.ts";
import { walkForward } from "./forecasts.ts";
import type { SweepPoint } from "./result.ts";
import type { Trial } from "./trial.ts";

/** More than one of any of these makes a sweep over every combination. */
export interface Choices {
  models?: readonly string[];
  /** Fit on the jobs that ended within this many seconds, and refit daily. */
  windowsSeconds?: readonly number[];
  /** Each is one or more of `static`, `load` and `record`, joined by `+`. */
  features?: readonly string[];
}

export interface Combination {
  readonly model: ModelName;
  readonly windowSeconds?: number;
  readonly features?: FeatureSet[];
}

export function combinationsOf({ models, windowsSeconds, features }: Choices): Combination[] {
  if (windowsSeconds?.some((seconds) => !(seconds > 0))) {
    throw new InputError("--window: give a length of time above 0, such as 10d.");
  }
  const featureLists = features?.map((joined) => [
    ...new Set(joined.split("+").map((set) => chooseName("feature set", set, FEATURE_SETS))),
  ]);
  return (models ?? [MODEL_NAMES[0]]).flatMap((name): Combination[] => {
    const model = chooseName("model", name, MODEL_NAMES);
    if (model === "last") return [{ model }];
    return (featureLists ?? [undefined]).flatMap((sets) =>
      (windowsSeconds ?? [undefined]).map((windowSeconds) => ({
        model,
        windowSeconds,
        features: sets,
      })),
    );
  });
}

/** Scores one combination with no guard, so that the simple rule hides no difference. */
export function tryCombination(
  trial: Trial,
  { model, windowSeconds, features }: Combination,
  seed: number,
  onProgress?: (doneShare: number) => void,
): SweepPoint {
  const forecaster = createForecaster(model, { seed, windowSeconds, features, isUnguarded: true });
  const [{ failureChance }] = walkForward(trial, forecaster, { asksOnlyFailure: true, onProgress });
  const { errorShare, auc, brier } = scoreFailure(trial, failureChance);
  return {
    model,
    features: features ?? null,
    windowSeconds: windowSeconds ?? null,
    errorShare,
    auc,
    brier,
  };
}

import type { Forecaster } from "../core/forecaster.ts";
import { chooseName } from "../core/suggest.ts";
import { LastForecaster } from "./last.ts";
import { LearnedForecaster, type LearnedSettings } from "./learned.ts";
import { FITTED_MODELS } from "./models/failure-question.ts";

/** The default is first. */
export const MODEL_NAMES = [...FITTED_MODELS, "last"] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

export function createForecaster(
  model: string = MODEL_NAMES[0],
  settings: LearnedSettings = {},
): Forecaster {
  const name = chooseName("model", model, MODEL_NAMES);
  return name === "last" ? new LastForecaster() : new LearnedForecaster(name, settings);
}

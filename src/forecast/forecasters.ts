import type { Forecaster } from "../core/forecaster.ts";
import { chooseName } from "../core/suggest.ts";
import { LastForecaster } from "./last.ts";

/** The default is first. */
export const MODEL_NAMES = ["boosted", "forest", "lda", "elda", "qda", "logistic", "last"] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

export interface ForecasterOptions {
  readonly seed?: number;
}

export function createForecaster(
  model: string = MODEL_NAMES[0],
  _options: ForecasterOptions = {},
): Forecaster {
  chooseName("model", model, MODEL_NAMES);
  return new LastForecaster();
}

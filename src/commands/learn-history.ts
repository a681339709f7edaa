import type { Forecaster } from "../core/forecaster.ts";
import type { History } from "../core/history.ts";
import { timelineOf } from "./walk/timeline.ts";
import { Walk } from "./walk/walk.ts";

/**
 * Teaches a forecaster a history, and returns the time at which that ends. Call it before the
 * forecaster is given to an engine. It fits no model: a fit falls due, through `takeRefit`, once a
 * forecast that needs one has been asked for.
 */
export function learnFrom(history: History, forecaster: Forecaster): number {
  const walk = new Walk(history, timelineOf(history), forecaster);
  walk.run({});
  return walk.engine.view.now;
}

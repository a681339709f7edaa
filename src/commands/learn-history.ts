import type { Forecaster } from "../core/forecaster.ts";
import type { History } from "../core/history.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { selectRows } from "../history/combine.ts";
import { rowsByMoment } from "../history/order.ts";
import { timelineOf } from "./walk/timeline.ts";
import { Walk } from "./walk/walk.ts";

/** A forecaster keeps no more examples than this, and its records fade far sooner. */
const LATEST_ATTEMPTS = 200_000;

/**
 * Teaches a forecaster a history, and returns the time at which that ends. Call it before the
 * forecaster is given to an engine. It fits no model: a fit falls due, through `takeRefit`, once a
 * forecast that needs one has been asked for.
 */
export function learnFrom(history: History, forecaster: Forecaster): number {
  // The jobs to come lack a source's own columns, and with those would be twins of no past job.
  const walk = new Walk({ ...history, extras: [] }, timelineOf(history), forecaster);
  walk.run({});
  return walk.engine.view.now;
}

/**
 * The part of a history that bears on a batch: its latest attempts, and before those as many again
 * of the batch's own names, which may not have run for long. Learning that takes a bounded time.
 */
export function bearingOn(
  jobs: readonly JobSpec[],
  history: History,
  latest: number = LATEST_ATTEMPTS,
): History {
  if (history.length <= latest) return history;
  const { codes, labels } = history.name;
  const names = new Set(jobs.map(({ request }) => request.name));
  const isNamed = new Uint8Array(labels.size);
  for (let code = 1; code < labels.size; code++)
    isNamed[code] = Number(names.has(labels.label(code)));

  const rows = rowsByMoment(history);
  const kept: number[] = [];
  for (let at = rows.length - 1; at >= 0 && kept.length < 2 * latest; at--) {
    if (kept.length < latest || isNamed[codes[rows[at]]]) kept.push(rows[at]);
  }
  return selectRows(history, Int32Array.from(kept).reverse());
}

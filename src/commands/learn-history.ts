import type { Forecaster } from "../core/forecaster.ts";
import type { History } from "../core/history.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { KeyIndex } from "../core/key-index.ts";
import { KEPT_PEAKS } from "../forecast/group.ts";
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
 * The part of a history that bears on a batch, which takes a bounded time to learn: the latest
 * attempts, and earlier ones of the batch's own names, where the latest have too few.
 */
export function bearingOn(
  jobs: readonly JobSpec[],
  history: History,
  latest: number = LATEST_ATTEMPTS,
): History {
  if (history.length <= latest) return history;
  const { user, name } = history;
  const names = new Set(jobs.map(({ request }) => request.name));
  const isNamed = new Uint8Array(name.labels.size).map((_, code) =>
    Number(names.has(name.labels.label(code))),
  );
  const namesakes = new KeyIndex();
  const counts: number[] = [];
  const isNeeded = (row: number): boolean => {
    if (!isNamed[name.codes[row]]) return false;
    const group = namesakes.begin(user.codes[row]).and(name.codes[row]).intern();
    counts[group] = (counts[group] ?? 0) + 1;
    return counts[group] <= KEPT_PEAKS;
  };

  const rows = rowsByMoment(history);
  const kept: number[] = [];
  for (let at = rows.length - 1; at >= 0 && kept.length < 2 * latest; at--) {
    if (isNeeded(rows[at]) || kept.length < latest) kept.push(rows[at]);
  }
  return selectRows(history, Int32Array.from(kept).reverse());
}

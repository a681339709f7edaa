import { describe, expect, test } from "vitest";
import type { Forecasts } from "../commands/evaluate/forecasts.ts";
import type { HistoryRow } from "../core/history-rows.ts";
import { Random } from "../core/random.ts";
import { GIB, HOUR } from "../core/units.ts";
import { createForecaster, MODEL_NAMES } from "./forecasters.ts";
import { busyCluster, GAP_SECONDS, walked } from "./histories.fixture.ts";

const JOBS = 600;
const ROWS = busyCluster(JOBS);

/** Another future from `moment` on: other starts, ends, outcomes, peaks, nodes and submissions. */
function rewritten(moment: number, random: Random): HistoryRow[] {
  const known = ROWS.filter(({ submit = 0 }) => submit <= moment).map((row): HistoryRow => {
    const { start = 0, end = 0 } = row;
    if (end <= moment) return row;
    const later = moment + 1 + random.below(HOUR);
    return {
      ...row,
      ...(start > moment && { start: later, nodes: "another" }),
      end: later + random.below(20 * HOUR),
      outcome: row.outcome === "completed" ? "cancelled" : "completed",
      peakMemoryBytes: random.below(8) * GIB,
    };
  });
  const strangers = busyCluster(100, 7).map(({ submit = 0, start = 0, end = 0, ...row }) => ({
    ...row,
    ...{ job: `new${row.job}`, user: "stranger" },
    ...{ submit: moment + 1 + submit, start: moment + 1 + start, end: moment + 1 + end },
  }));
  // A file's order, and so the codes of its names, may follow the future too.
  return random.shuffle([...known, ...strangers]);
}

/** By job: all that was said of it by `moment`. */
function saidBy(moment: number, rows: readonly HistoryRow[], model: string) {
  const { forecasts } = walked(rows, createForecaster(model), { from: 0, wrongShare: 0.05 });
  const { memoryBytes, stopSeconds, graceSeconds, ...atSubmission }: Forecasts = forecasts;
  const entries = rows.flatMap(({ job, submit = 0, start = 0 }, row) => {
    if (submit > moment) return [];
    const stopped = (ages: Float64Array) => (start + ages[row] <= moment ? ages[row] : null);
    const said = {
      atSubmission: Object.values(atSubmission).map((column) => column[row]),
      memoryBytes: start <= moment ? memoryBytes[row] : null,
      stop: stopped(stopSeconds),
      grace: stopped(graceSeconds),
    };
    return [[job, said] as const];
  });
  return Object.fromEntries(entries);
}

describe("no forecast depends on what came after it", () => {
  const cases = [
    ...MODEL_NAMES.map((model) => [model, 0.8] as const),
    ...[0.05, 0.6].map((share) => [MODEL_NAMES[0], share] as const),
  ];
  test.each(cases)("%s, from %d of the way", (model, share) => {
    const moment = share * JOBS * GAP_SECONDS;
    const running = ROWS.filter(({ start = 0, end = 0 }) => start < moment && end > moment);
    expect(running.length).toBeGreaterThan(0);
    const said = saidBy(moment, ROWS, model);
    expect(saidBy(moment, rewritten(moment, new Random(3)), model)).toEqual(said);
    if (share >= 0.8) expect(Object.values(said).some(({ stop }) => stop !== null)).toBe(true);
  });
});

test("the same comparison does notice a change to the past", () => {
  const changed = ROWS.with(10, { ...ROWS[10], outcome: "cancelled" });
  expect(saidBy(Infinity, changed, "last")).not.toEqual(saidBy(Infinity, ROWS, "last"));
});

test("where the scoring begins changes no forecast", () => {
  const [early, late] = [0, (JOBS - 100) * GAP_SECONDS].map((from) => {
    const { forecasts } = walked(ROWS, createForecaster(), { from, wrongShare: 0.01 });
    return Object.values(forecasts).map((column) => column.slice(-100));
  });
  expect(late).toEqual(early);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type HistoryRow, historyOfRows } from "../../core/history-rows.ts";
import { DAY, GIB, HOUR } from "../../core/units.ts";
import { steady } from "../../forecast/histories.fixture.ts";
import { scoreFailure } from "./failure-scores.ts";
import { constantForecasts } from "./forecasts.ts";
import { savingsCalculator } from "./savings.ts";
import { score } from "./scores.ts";
import { trialOf } from "./trial.ts";

const trialOfAll = (rows: HistoryRow[]) => trialOf(historyOfRows(rows), 0);

test("error, Brier score and AUC agree with their definitions", () => {
  const said = fc.array(fc.tuple(fc.nat(10), fc.boolean()), { minLength: 1, maxLength: 40 });
  const property = fc.property(said, (pairs) => {
    const rows = steady(pairs.length, (job) => (pairs[job][1] ? { outcome: "timeout" } : {}));
    const scores = scoreFailure(
      trialOfAll(rows),
      Float64Array.from(pairs, ([tenths]) => tenths / 10),
    );
    const mean = (values: number[]) => values.reduce((sum, one) => sum + one, 0) / values.length;
    const side = (failed: boolean) => pairs.filter((pair) => pair[1] === failed);
    const wins = side(true).flatMap(([one]) =>
      side(false).map(([other]) => (Math.sign(one - other) + 1) / 2),
    );
    expect(scores).toMatchObject({
      errorShare: expect.closeTo(
        mean(pairs.map(([tenths, failed]) => Number(tenths > 5 !== failed))),
        9,
      ),
      brier: expect.closeTo(
        mean(pairs.map(([tenths, failed]) => (tenths / 10 - Number(failed)) ** 2)),
        9,
      ),
      auc: wins.length > 0 ? expect.closeTo(mean(wins), 9) : null,
    });
  });
  fc.assert(property, { seed: 1 });
});

test("a grant that is too small wastes a whole run, and is doubled up to the request", () => {
  const task = { memoryBytes: 7 * GIB, peakMemoryBytes: 5 * GIB, elapsedSeconds: HOUR };
  const trial = trialOfAll(steady(2, () => task));
  const constant = constantForecasts(trial);
  const granted = { ...constant, memoryBytes: Float64Array.of(6 * GIB, 2 * GIB) };
  expect(score("", trial, constant, constant).memory).toMatchObject({ wastedGibHours: 2 + 2 });
  expect(score("", trial, granted, constant).memory).toEqual({
    attempts: 2,
    wastedGibHours: 1 + (2 + 4 + 2),
    ranOutShare: 0.5,
  });
});

test("savings are net of wrong stops, and a job that outlives the history is one", () => {
  const trial = trialOfAll([
    { job: "failed", submit: 0, start: 0, end: 500, cpus: 4, outcome: "failed" },
    { job: "cancelled", submit: 0, start: 0, end: 200, cpus: 1, outcome: "cancelled" },
    { job: "long", submit: 0, start: 0, end: 250, cpus: 1, outcome: "completed" },
    { job: "short", submit: 0, start: 0, end: 50, cpus: 1, outcome: "completed" },
    { job: "service", submit: 0, start: 0, outcome: "unfinished" },
    { job: "withdrawn", submit: 0, end: 10, outcome: "cancelled" },
  ]);
  expect(savingsCalculator(trial)(() => 100)).toMatchObject({
    stops: 4,
    savedShareByOutcome: { failed: 0.4, cancelled: 0.1 },
    thrownAwayShare: 0.2,
    netShare: 0.3,
    wrongShare: 2 / 4,
    unfinishedStops: 1,
    usefulLostShare: 250 / 300,
    cutShareByResource: { time: 0.65, cpu: 1850 / 2500 },
  });
});

describe("the cut", () => {
  const NEW_YEAR = Date.UTC(2024, 0, 1) / 1000;
  const history = historyOfRows(
    steady(10, (job) => ({ submit: NEW_YEAR + job * DAY })),
    { hasDates: true },
  );

  test.each([
    [undefined, 5],
    [NEW_YEAR + 2 * DAY, 8],
    [2 * DAY, 8],
    ["2d", 8],
    ["2024-01-09", 2],
  ])("at %s leaves %d attempts to score", (from, count) => {
    expect(trialOf(history, from).scored).toHaveLength(count);
  });

  test("is refused past the last submission", () => {
    expect(() => trialOf(history, "30d")).toThrow(/no attempt that ended was submitted so late/);
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scoreFailure } from "../commands/evaluate/failure-scores.ts";
import { constantForecasts } from "../commands/evaluate/forecasts.ts";
import { learnFrom } from "../commands/learn-history.ts";
import { refitNow } from "../commands/walk/walk.ts";
import { type HistoryRow, historyOfRows } from "../core/history-rows.ts";
import { jobRequest } from "../core/jobs.ts";
import { OUTCOMES } from "../core/outcome.ts";
import { explain } from "../core/reason.ts";
import { GIB, HOUR, MINUTE } from "../core/units.ts";
import { Engine } from "../engine/engine.ts";
import { HIGH, LOW, MEDIAN } from "./advice.ts";
import { createForecaster, MODEL_NAMES } from "./forecasters.ts";
import { busyCluster, steady, submitAfter, walked } from "./histories.fixture.ts";
import { LearnedForecaster } from "./learned.ts";

const BUSY = busyCluster(1200);
const REQUEST = { user: "user1", name: "program2", memoryBytes: 8 * GIB, limitSeconds: 10 * HOUR };

function brierOf(rows: readonly HistoryRow[], model?: string, isUnguarded?: boolean) {
  const forecaster = createForecaster(model, { isUnguarded });
  const { trial, forecasts } = walked(rows, forecaster, { asksOnlyFailure: true });
  const [brier, constant] = [forecasts, constantForecasts(trial)].map(
    ({ failureChance }) => scoreFailure(trial, failureChance).brier,
  );
  return { brier, constant };
}

describe("the chance of failing", () => {
  test.each(MODEL_NAMES.filter((model) => model !== "last"))(
    "%s finds a cause in the request that the simple rule misses",
    (model) => {
      expect(brierOf(BUSY, model).brier).toBeLessThan(0.85 * brierOf(BUSY, "last").brier);
    },
  );

  test("is useful from the first few jobs, and says why", () => {
    const rows = steady(6, (job) =>
      job % 2 ? { name: "sound" } : { name: "greedy", outcome: "out-of-memory" },
    );
    const forecaster = createForecaster();
    submitAfter(rows, forecaster, [{ name: "greedy" }, { name: "sound" }, { name: "new" }]);
    expect(forecaster.failureChance(0)).toBeGreaterThan(0.7);
    expect(forecaster.failureChance(1)).toBeLessThan(0.1);
    expect(forecaster.cause(0)).toBe("out-of-memory");
    expect([0, 2].map((job) => explain(forecaster.reasons(job)[0]))).toEqual([
      "the last 3 jobs with this name ran out of memory",
      "no similar job has ended yet",
    ]);
  });

  test("follows a change that makes the fitted model wrong", () => {
    const rows = steady(3000, (job, random) => {
      const cpus = 1 + random.below(1000);
      const fails = job < 1500 ? cpus > 500 : random.chance(0.05);
      return { cpus, outcome: fails ? "failed" : "completed" };
    });
    const { brier, constant } = brierOf(rows);
    expect(brier).toBeLessThan(constant / 3);
    expect(brier).toBeLessThan(brierOf(rows, "boosted", true).brier);
  });

  test.each<[string, HistoryRow[]]>([
    ["no failures", steady(1000)],
    ["nothing but failures", steady(1000, () => ({ outcome: "failed" }))],
    ["rare failures at random", noise(0.02, false)],
    ["failures at random", noise(0.3, false)],
    ["failures at random, among many users", noise(0.3, true)],
    ["a coin's toss", noise(0.5, true)],
  ])("loses next to nothing to the constant, on a history of %s", (_, rows) => {
    const { brier, constant } = brierOf(rows);
    expect(brier).toBeLessThan(1.01 * constant + 1e-4);
  });

  test("rises with age, where the jobs that run long are those that hang", () => {
    const forecaster = createForecaster();
    const { engine } = submitAfter(BUSY, forecaster, [{ ...REQUEST, cpus: 2 }]);
    engine.apply({ kind: "adopted", job: 0 });
    engine.apply({ kind: "started", attempt: 0, at: engine.view.now });
    forecaster.failureChanceAtAge(0, 0);
    forecaster.cancelChanceAtAge(0, 0);
    refitNow(engine);
    const [young, old] = [MINUTE, 2 * HOUR].map((age) => forecaster.failureChanceAtAge(0, age));
    expect(young).toBeLessThan(0.35);
    expect(old).toBeGreaterThan(young + 0.4);
    expect(forecaster.cancelChanceAtAge(0, 2 * HOUR)).toBeLessThan(0.05);
  });
});

function noise(share: number, hasUsers: boolean): HistoryRow[] {
  return steady(2000, (_, random) => ({
    ...(hasUsers && { user: `u${random.below(40)}`, cpus: 1 + random.below(4) }),
    outcome: random.chance(share) ? "failed" : "completed",
  }));
}

describe("ranges", () => {
  test("hold about the share of run times that they claim", () => {
    const { trial, forecasts } = walked(BUSY, createForecaster());
    const inside = trial.scored.filter((row) => {
      const seconds = trial.history.end[row] - trial.history.start[row];
      return seconds >= forecasts.shortestSeconds[row] && seconds <= forecasts.longestSeconds[row];
    });
    expect(inside.length / trial.scored.length).toBeCloseTo(0.8, 1);
  });

  test("put the need of a job that was killed above its limit", () => {
    const kill = { name: "greedy", memoryBytes: GIB, outcome: "out-of-memory" } as const;
    const forecaster = createForecaster();
    submitAfter(
      steady(3, () => kill),
      forecaster,
      [{ name: "greedy" }],
    );
    expect(forecaster.memoryBytes(0, MEDIAN)).toBeGreaterThan(GIB);
  });
});

test("a fit in the background gives the same model, and the rule speaks until it lands", async () => {
  const request = { ...REQUEST, cpus: 63 };
  const [blocking, live] = [createForecaster(), new LearnedForecaster("boosted", {})];
  submitAfter(BUSY, blocking, [request]);
  const now = learnFrom(historyOfRows(BUSY), live);
  const engine = new Engine({ nodes: [], abilities: new Set(), forecaster: live });
  engine.apply({ kind: "ticked", now });
  engine.apply({ kind: "submitted", request: jobRequest(request) });
  live.failureChance(0);

  const fitting = live.takeRefit()?.inBackground();
  expect(live.takeRefit()).toBeUndefined();
  expect(live.failureChance(0)).toBe(live.rule.failureChance(0));
  engine.apply({ kind: "refitted", model: await fitting });
  expect(live.failureChance(0)).toBe(blocking.failureChance(0));
  expect(live.failureChance(0)).not.toBe(live.rule.failureChance(0));
});

test("a refit that had nothing to learn does not hold up the next", async () => {
  const forecaster = new LearnedForecaster("boosted", {});
  learnFrom(historyOfRows(steady(300)), forecaster);
  const engine = new Engine({ nodes: [], abilities: new Set(), forecaster });
  engine.apply({ kind: "submitted", request: jobRequest() });
  forecaster.failureChance(0);
  engine.apply({ kind: "refitted", model: await forecaster.takeRefit()?.inBackground() });
  expect(forecaster.failureChance(0)).toBe(forecaster.rule.failureChance(0));

  submitAfter(BUSY, forecaster, [REQUEST]);
  expect(forecaster.failureChance(0)).not.toBe(forecaster.rule.failureChance(0));
});

test("the rule inside a fitted forecaster is the model called last", () => {
  const learned = new LearnedForecaster("lda", {});
  const { baseline } = walked(BUSY, learned, { baseline: learned.rule });
  expect(baseline).toEqual(walked(BUSY, createForecaster("last")).forecasts);
});

test("on any history, chances are chances and ranges are in order", () => {
  const maybe = <Value>(...values: Value[]) =>
    fc.constantFrom<Value | undefined>(undefined, ...values);
  const kind = fc.record({
    user: maybe("ann", "bob"),
    name: maybe("a", "b"),
    cpus: maybe(0, 0.5, 1e6),
    memoryBytes: maybe(0, 1, GIB),
    peakMemoryBytes: maybe(0, GIB, 1e15),
    limitSeconds: maybe(0, 1, HOUR),
    elapsedSeconds: maybe(0, 0.001, HOUR, 1e8),
    outcome: fc.constantFrom(...OUTCOMES),
  });
  const property = fc.property(
    fc.array(kind, { minLength: 1, maxLength: 8 }),
    fc.constantFrom(1, 5, 500),
    fc.constantFrom(...MODEL_NAMES),
    fc.boolean(),
    (kinds, count, model, isAtOnce) => {
      const rows = steady(count + 1, (job, random) => ({
        ...(job < count && kinds[random.below(kinds.length)]),
        ...(isAtOnce && { submit: 0, start: job * MINUTE }),
      }));
      const forecaster = createForecaster(model);
      const { trial, forecasts } = walked(rows, forecaster, { from: 0, wrongShare: 0.01 });
      const isSound = (row: number): boolean =>
        forecasts.failureChance[row] >= 0 &&
        forecasts.failureChance[row] <= 1 &&
        OUTCOMES[forecasts.cause[row]] !== "completed" &&
        !(forecasts.shortestSeconds[row] > forecasts.runSeconds[row]) &&
        !(forecasts.runSeconds[row] > forecasts.longestSeconds[row]) &&
        !(forecasts.memoryBytes[row] <= 0) &&
        !(forecaster.memoryBytes(row, LOW) > forecaster.memoryBytes(row, HIGH));
      expect(trial.scored.filter((row) => !isSound(row))).toHaveLength(0);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

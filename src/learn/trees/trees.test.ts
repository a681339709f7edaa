import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { accuracy, predictAll, predictOne, sample } from "../datasets.fixture.ts";
import { fit, type Recipe } from "../models.ts";
import { weightedQuantile } from "./weighted-quantile.ts";

describe.each<Recipe>([
  { kind: "boosted", trees: 40 },
  { kind: "forest", trees: 20 },
])("%j", (recipe) => {
  test("learns an interaction", () => {
    const saddle = (row) => Number(row[0] * row[1] > 0);
    expect(
      accuracy(fit(recipe, sample(3000, 3, saddle)), sample(500, 3, saddle, 2)),
    ).toBeGreaterThan(0.95);
  });

  test.each([
    ["low values", (value) => value < 0],
    ["high values", (value) => value > 0],
    ["no other value", () => false],
  ])("learns that a missing value goes with %s", (_, isLikeMissing) => {
    const label = (row, random) => {
      if (random.chance(0.2)) row[0] = Number.NaN;
      return Number(Number.isNaN(row[0]) || isLikeMissing(row[0]));
    };
    expect(accuracy(fit(recipe, sample(1000, 1, label)), sample(500, 1, label, 2))).toBeGreaterThan(
      0.98,
    );
  });

  test("keeps rare values apart beside one that fills most of the column", () => {
    const label = (row, random) => {
      row[0] = random.chance(0.9) ? 1000 : random.below(400);
      return Number(row[0] >= 100 && row[0] < 130);
    };
    const model = fit(recipe, sample(10_000, 1, label));
    const chances = [95, 105, 125, 135].map((value) => predictOne(model, [value])[1]);
    expect(chances.map(Math.round)).toEqual([0, 1, 1, 0]);
  });

  test("makes no leaf smaller than it was told", () => {
    const data = sample(100, 1, (row) => Number(row[0] > 0));
    const chances = predictAll(fit({ ...recipe, leafRows: 51 }, data), data);
    expect(new Set(chances.map(([no]) => no)).size).toBe(1);
  });

  test("changes with the seed", () => {
    const data = sample(300, 4, (_, random) => random.below(2));
    const by = (seed) => predictAll(fit({ ...recipe, featureShare: 0.5, seed }, data), data);
    expect(by(1)).not.toEqual(by(2));
  });
});

test("one boosted stump takes the Newton step that the penalty allows", () => {
  const features = Float32Array.from({ length: 40 }, (_, row) => row % 2);
  const data = { rows: 40, columns: 1, features, targets: features };
  const model = fit({ kind: "boosted", trees: 1, learningRate: 1, l2: 5 }, data);
  const step = (20 * 0.5) / (20 * 0.25 + 5);
  expect(predictOne(model, [1])[1]).toBeCloseTo(1 / (1 + Math.exp(-step)), 6);
});

test("quantiles cover their share of unseen rows, and widen where the noise does", () => {
  const noisy = (row, random) => 3 * row[0] + (row[1] > 0 ? 3 : 0.5) * random.normal();
  const quantiles = [0.1, 0.5, 0.9];
  const model = fit(
    { kind: "quantile", quantiles, leaves: 8, leafRows: 50 },
    sample(5000, 2, noisy),
  );
  const unseen = sample(2000, 2, noisy, 2);
  const ranges = predictAll(model, unseen);
  quantiles.forEach((quantile, index) => {
    const under = ranges.filter((range, row) => unseen.targets[row] <= range[index]);
    expect(Math.abs(under.length / unseen.rows - quantile)).toBeLessThan(0.04);
  });
  for (const range of ranges) expect(range).toEqual(range.toSorted((one, other) => one - other));
  const width = ([low, , high]) => high - low;
  expect(width(predictOne(model, [0, 1]))).toBeGreaterThan(2 * width(predictOne(model, [0, -1])));
});

test("a weighted quantile is that of the rows repeated by their weights", () => {
  const rows = fc.array(fc.tuple(fc.nat(20), fc.integer({ min: 1, max: 4 })), { minLength: 1 });
  fc.assert(
    fc.property(rows, fc.integer({ min: 1, max: 15 }), (pairs, sixteenths) => {
      const repeated = Float32Array.from(
        pairs.flatMap(([value, times]) => Array(times).fill(value)),
      );
      const [values, weights] = [0, 1].map((at) => Float32Array.from(pairs, (pair) => pair[at]));
      expect(weightedQuantile(values, weights, sixteenths / 16)).toBe(
        repeated.sort()[Math.ceil((repeated.length * sixteenths) / 16) - 1],
      );
    }),
    { seed: 1 },
  );
});

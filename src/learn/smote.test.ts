import { expect, test } from "vitest";
import { sample } from "./datasets.fixture.ts";
import { sum } from "./estimator.ts";
import { Neighbours } from "./neighbours.ts";
import { fitScaling, standardise } from "./scaling.ts";
import { smote } from "./smote.ts";

test("scaling fills gaps with the mean, and leaves a constant column at zero", () => {
  const features = Float32Array.of(1, 7, Number.NaN, 7, 3, 7, Infinity, 7);
  const data = { rows: 4, columns: 2, features, targets: new Float32Array(4) };
  expect(standardise(data, fitScaling(data)).features).toEqual(
    Float32Array.of(-Math.SQRT2, 0, 0, 0, Math.SQRT2, 0, 0, 0),
  );
});

test("the nearest neighbours are those that a full search finds", () => {
  const data = sample(400, 3, () => 0);
  const rows = [...data.targets.keys()];
  const neighbours = new Neighbours(data, rows);
  for (const row of rows.slice(0, 40)) {
    const distance = (other) =>
      Math.hypot(
        ...[0, 1, 2].map((at) => data.features[3 * row + at] - data.features[3 * other + at]),
      );
    const byDistance = rows.toSorted((one, other) => distance(one) - distance(other));
    expect(neighbours.nearest(row, 5)).toEqual(byDistance.slice(1, 6));
  }
});

test("in a large class of many columns, the rows found are nearly as near", () => {
  const columns = 20;
  const data = sample(20_000, columns, () => 0);
  const rows = [...data.targets.keys()];
  const neighbours = new Neighbours(data, rows);
  const pointOf = (row: number) => data.features.subarray(row * columns, (row + 1) * columns);
  let [found, best] = [0, 0];
  for (const row of rows.slice(0, 10)) {
    const point = pointOf(row);
    const distance = (other) => Math.hypot(...pointOf(other).map((value, at) => value - point[at]));
    found += sum(neighbours.nearest(row, 5).map(distance));
    best += sum(Float64Array.from(rows, distance).sort().subarray(1, 6));
  }
  expect(found / best).toBeLessThan(1.1);
});

test("SMOTE balances the classes with new rows between near neighbours", () => {
  // The small class lies on a line, in two clumps far apart.
  const data = sample(500, 2, (row, random) => {
    if (random.chance(0.9)) return 0;
    row[0] += random.chance(0.5) ? 100 : -100;
    row[1] = 2 * row[0];
    return 1;
  });
  const balanced = smote(data, 1);
  expect(balanced.targets.filter((label) => label === 1)).toHaveLength(balanced.rows / 2);
  expect(balanced.features.subarray(0, 1000)).toEqual(data.features);
  const made = new Set();
  for (let row = data.rows; row < balanced.rows; row++) {
    const [first, second] = balanced.features.subarray(2 * row);
    expect(Math.abs(first)).toBeGreaterThan(90);
    expect(second).toBeCloseTo(2 * first, 3);
    made.add(first);
  }
  expect(made.size).toBeGreaterThan(0.9 * (balanced.rows - data.rows));
});

test("SMOTE repeats a class's only row, and refuses gaps", () => {
  const targets = Float32Array.of(0, 0, 1);
  const data = { rows: 3, columns: 1, features: Float32Array.of(1, 2, 9), targets };
  expect(smote(data, 1).features).toEqual(Float32Array.of(1, 2, 9, 9));
  data.features[0] = Number.NaN;
  expect(() => smote(data, 1)).toThrow("Standardise the data first");
});

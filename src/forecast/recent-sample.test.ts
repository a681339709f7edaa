import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../core/random.ts";
import { RecentSample } from "./recent-sample.ts";

const measurements = fc.array(fc.tuple(fc.integer({ min: 1, max: 50 }), fc.boolean()), {
  minLength: 1,
  maxLength: 30,
});
const QUANTILES = [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1];

function sampleOf(values: readonly [number, boolean][], capacity = 8): RecentSample {
  const sample = new RecentSample(capacity);
  for (const [value, isLowerBound] of values) sample.add(value, isLowerBound);
  return sample;
}

const quantilesOf = (sample: RecentSample, above = 0): number[] =>
  QUANTILES.map((quantile) => sample.quantile({ quantile, above }));

test("an empty sample knows nothing", () => {
  expect(sampleOf([]).quantile({ quantile: 0.5 })).toBeNaN();
});

test("only the latest values count, however often it was asked meanwhile", () => {
  const property = fc.property(measurements, (values) => {
    const asked = new RecentSample(8);
    for (const [value, isLowerBound] of values) {
      asked.add(value, isLowerBound);
      quantilesOf(asked);
    }
    expect(quantilesOf(asked)).toEqual(quantilesOf(sampleOf(values.slice(-8))));
  });
  fc.assert(property, { seed: 1 });
});

test("quantiles are finite, ascend, and lie above a known bound", () => {
  const property = fc.property(measurements, fc.nat(60), (values, above) => {
    const quantiles = quantilesOf(sampleOf(values), above);
    expect(quantiles).toEqual(quantiles.toSorted((one, other) => one - other));
    expect(quantiles[0]).toBeGreaterThan(above);
    expect(quantiles.at(-1)).toBeLessThan(Infinity);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([0.5, 0.9, 0.99])("about %d of the next values fall under that quantile", (quantile) => {
  const random = new Random(1);
  const sample = sampleOf([[1, false]], 64);
  let covered = 0;
  for (let draw = 0; draw < 5000; draw++) {
    const value = Math.exp(0.3 * random.normal());
    if (value <= sample.quantile({ quantile })) covered++;
    sample.add(value, false);
  }
  expect(Math.abs(covered / 5000 - quantile)).toBeLessThan(0.02);
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitInBackground } from "./background.ts";
import { accuracy, predictAll, predictOne, sample } from "./datasets.fixture.ts";
import { sum } from "./estimator.ts";
import { fit, type Recipe } from "./models.ts";

const CLASSIFIERS: Recipe[] = [
  { kind: "boosted", trees: 30 },
  { kind: "boosted", trees: 60, featureShare: 0.6, l2: 5, randomThresholds: true },
  { kind: "forest", trees: 20 },
  { kind: "lda" },
  { kind: "elda" },
  { kind: "qda" },
  { kind: "logistic" },
];
const ALL: Recipe[] = [...CLASSIFIERS, { kind: "quantile", trees: 10, quantiles: [0.1, 0.9] }];

/** Classes that lie apart along the first two columns. */
function clouds(rows, classes, seed, columns = 5) {
  return sample(
    rows,
    columns,
    (row, random) => {
      const label = random.below(classes);
      row[0] += 4 * (label & 1);
      row[1] = 1e6 + 1000 * (row[1] + 2 * (label & 2));
      return label;
    },
    seed,
  );
}

describe.each(CLASSIFIERS)("the classifier %j", (recipe) => {
  test.each([2, 4])("tells %i classes apart on rows that it has not seen", (classes) => {
    expect(
      accuracy(fit(recipe, clouds(1500, classes, 1)), clouds(500, classes, 2)),
    ).toBeGreaterThan(0.92);
  });

  test("follows the weights", () => {
    const data = sample(1000, 1, (row, random) => {
      row[0] = 0;
      return random.below(2);
    });
    const weights = data.targets.map((label) => (label ? 9 : 1));
    expect(predictOne(fit(recipe, { ...data, weights }), [0])[1]).toBeCloseTo(0.9, 1);
  });

  test("gives next to nothing to a class that it never saw", () => {
    const model = fit(recipe, { ...clouds(300, 2, 1), classes: 3 });
    for (const chances of predictAll(model, clouds(50, 2, 2)))
      expect(chances[2]).toBeLessThan(0.01);
  });

  test("gives probabilities for any data, however small or odd", () => {
    const cell = fc.constantFrom(0, 1, -1, 0.5, 1e30, -1e-30, Number.NaN, Infinity, -Infinity);
    const row = fc.tuple(fc.tuple(cell, cell), fc.nat(2), fc.constantFrom(1, 0, 0.01, 50));
    fc.assert(
      fc.property(fc.array(row, { minLength: 1, maxLength: 60, size: "max" }), (rows) => {
        const data = {
          rows: rows.length,
          columns: 2,
          features: Float32Array.from(rows.flatMap(([cells]) => cells)),
          targets: Float32Array.from(rows, ([, label]) => label),
          weights: Float32Array.from(rows, ([, , weight], index) => (index ? weight : 1)),
        };
        for (const chances of predictAll(fit(recipe, data), data)) {
          expect(Math.min(...chances)).toBeGreaterThanOrEqual(0);
          expect(sum(chances)).toBeCloseTo(1, 5);
        }
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test("refuses a target that is not a class", () => {
    const data = clouds(10, 2, 1);
    data.targets[7] = 0.5;
    expect(() => fit(recipe, data)).toThrow("Row 7 has the target 0.5");
  });

  test("refuses targets that are whole numbers, but no classes", () => {
    const data = clouds(10, 2, 1);
    data.targets[7] = 86_400;
    expect(() => fit(recipe, data)).toThrow("86401 classes are over the limit");
  });
});

describe.each(ALL)("the estimator %j", (recipe) => {
  test("leaves its data alone, and gives a model that is plain data", () => {
    const data = clouds(200, 2, 1);
    const model = fit(recipe, data);
    expect(data).toEqual(clouds(200, 2, 1));
    fit(recipe, clouds(300, 3, 2));
    expect(predictAll(structuredClone(model), data)).toEqual(predictAll(fit(recipe, data), data));
  });

  test("refuses no rows, too few features and a negative weight", () => {
    const data = clouds(10, 2, 1);
    expect(() => fit(recipe, { ...data, rows: 0 })).toThrow("needs a row");
    expect(() => fit(recipe, { ...data, columns: 6 })).toThrow("needs 60 features but has 50");
    const weights = new Float32Array(10).fill(-1);
    expect(() => fit(recipe, { ...data, weights })).toThrow("Row 0 has the weight -1");
  });
});

test.each([
  ["lda", 4001, 2],
  ["elda", 88, 2],
  ["logistic", 400, 10],
] as const)("%s refuses %i columns of %i classes", (kind, columns, classes) => {
  expect(() => fit({ kind }, clouds(20, classes, 1, columns))).toThrow("over the limit of 4000");
});

test("an unknown kind is refused by name", () => {
  const recipe = { kind: "svm" } as unknown as Recipe;
  expect(() => fit(recipe, clouds(10, 2, 1))).toThrow('There is no estimator "svm"');
});

test("a fit in the background gives the same models", async () => {
  const data = clouds(300, 3, 1);
  const models = await fitInBackground(ALL.map((recipe) => ({ recipe, data: clouds(300, 3, 1) })));
  expect(models.map((model) => predictAll(model, data))).toEqual(
    ALL.map((recipe) => predictAll(fit(recipe, data), data)),
  );
});

test("a fit that fails in the background rejects", async () => {
  const data = { ...clouds(10, 2, 1), rows: 0 };
  await expect(fitInBackground([{ recipe: ALL[0], data }])).rejects.toThrow("needs a row");
});

test.each<Recipe>([
  { kind: "boosted", trees: 30, leaves: 8, randomThresholds: true },
  { kind: "quantile", trees: 70, leaves: 4 },
  { kind: "forest", trees: 32 },
  { kind: "elda" },
])("%j is the same on one thread and on three", (recipe) => {
  const data = clouds(12_000, 3, 1, 24);
  const unseen = clouds(200, 3, 2, 24);
  const on = (threads) => predictAll(fit({ ...recipe, threads, seed: 5 }, data), unseen);
  expect(on(3)).toEqual(on(1));
});

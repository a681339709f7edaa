import { expect, test } from "vitest";
import { accuracy, predictOne, sample } from "../datasets.fixture.ts";
import { fit } from "../models.ts";

const sigmoid = (score) => 1 / (1 + Math.exp(-score));

test("logistic regression recovers the chances that made the data", () => {
  const truth = (row) => sigmoid(2 * row[0] - row[1] + 0.5);
  const data = sample(20_000, 2, (row, random) => Number(random.chance(truth(row))));
  const model = fit({ kind: "logistic" }, data);
  for (const first of [-1, 0, 1]) {
    expect(Math.abs(predictOne(model, [first, 1])[1] - truth([first, 1]))).toBeLessThan(0.02);
  }
});

test("LDA gives the posterior of two Gaussians, and sees through shared noise", () => {
  const data = sample(20_000, 2, (row, random) => {
    const label = random.below(2);
    row[1] *= 5;
    row[0] += row[1] + 2 * label;
    return label;
  });
  const chance = predictOne(fit({ kind: "lda" }, data), [4.5, 3])[1];
  expect(Math.abs(chance - sigmoid(2 * (4.5 - 3) - 2))).toBeLessThan(0.02);
});

test("QDA tells classes apart by their spread alone, which LDA cannot", () => {
  const data = sample(2000, 2, (row, random) => {
    const label = random.below(2);
    row.set(row.map((value) => value * (label ? 8 : 1)));
    return label;
  });
  expect(accuracy(fit({ kind: "qda" }, data), data)).toBeGreaterThan(0.93);
  expect(accuracy(fit({ kind: "lda" }, data), data)).toBeLessThan(0.75);
});

test("ELDA learns a product, but only within a group", () => {
  const data = sample(2000, 4, (row) => Number(row[1] * row[2] > 0));
  expect(accuracy(fit({ kind: "elda", groups: [1, 3] }, data), data)).toBeGreaterThan(0.85);
  expect(accuracy(fit({ kind: "elda", groups: [2, 2] }, data), data)).toBeLessThan(0.6);
});

test.each(["lda", "elda", "logistic"] as const)("%s bears repeated columns", (kind) => {
  const data = sample(500, 12, (row) => Number(row.fill(row[0])[0] > 0));
  expect(accuracy(fit({ kind }, data), data)).toBeGreaterThan(0.95);
});

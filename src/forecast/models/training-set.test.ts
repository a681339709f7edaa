import { expect, test } from "vitest";
import { Random } from "../../core/random.ts";
import { sum } from "../../learn/estimator.ts";
import { allAtOnce } from "./steps.ts";
import { type Candidates, drawTrainingSet } from "./training-set.ts";

const COUNT = 20_000;
const COLUMNS = [0, 1, 2, 3, 4];
const isHeavy = (candidate: number): boolean => candidate % 100 === 0;
const CANDIDATES: Candidates = {
  weights: Float64Array.from({ length: COUNT }, (_, at) => (isHeavy(at) ? 100 : at % 3)),
  interests: Float64Array.from({ length: COUNT }, (_, at) => (at % 2 ? 0.2 : 1)),
  rowOf: (at) => Float32Array.of(7, at, NaN, at, at % 7),
  targetOf: (at) => Number(isHeavy(at)),
};

test("a draw keeps every heavy row, and its weights undo its bias", () => {
  const {
    rows,
    targets,
    weights = [],
  } = allAtOnce(drawTrainingSet(CANDIDATES, COLUMNS, 2000, new Random(1)))?.data ??
  expect.unreachable();
  expect(rows / 2000).toBeCloseTo(1, 1);
  expect(sum(targets)).toBe(COUNT / 100);
  expect(sum(weights) / sum(CANDIDATES.weights)).toBeCloseTo(1, 1);
});

test("columns that are constant or repeat another are left out", () => {
  const set = allAtOnce(drawTrainingSet(CANDIDATES, COLUMNS, COUNT, new Random(1)));
  expect(set?.columns).toEqual(Int32Array.of(1, 4));
});

test("there is nothing to learn from one outcome", () => {
  const alike = { ...CANDIDATES, targetOf: () => 0 };
  expect(allAtOnce(drawTrainingSet(alike, COLUMNS, COUNT, new Random(1)))).toBeUndefined();
});

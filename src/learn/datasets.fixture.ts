import { Random } from "../core/random.ts";
import type { Dataset } from "./estimator.ts";
import { type Model, predict } from "./models.ts";

/** Rows of normal values. `label` sees each row, and may change it. */
export function sample(
  rows: number,
  columns: number,
  label: (row: Float32Array, random: Random) => number,
  seed = 1,
): Dataset {
  const random = new Random(seed);
  const features = Float32Array.from({ length: rows * columns }, () => random.normal());
  const targets = Float32Array.from({ length: rows }, (_, row) =>
    label(features.subarray(row * columns, (row + 1) * columns), random),
  );
  return { rows, columns, features, targets };
}

export function predictOne(model: Model, row: ArrayLike<number>): number[] {
  return [...predict(model, Float32Array.from(row), new Float64Array(model.outputs))];
}

export function predictAll(model: Model, { rows, columns, features }: Dataset): number[][] {
  return Array.from({ length: rows }, (_, row) =>
    predictOne(model, features.subarray(row * columns, (row + 1) * columns)),
  );
}

export function accuracy(model: Model, data: Dataset): number {
  const right = predictAll(model, data).filter(
    (chances, row) => chances.indexOf(Math.max(...chances)) === data.targets[row],
  );
  return right.length / data.rows;
}

import type { Fitted } from "../estimator.ts";
import { type Scaling, scaled } from "../scaling.ts";
import { softmax } from "../softmax.ts";

/** How a row becomes the terms that a linear model weighs. */
export interface Terms {
  readonly scaling: Scaling;
  /** The lengths of runs of columns. Each run adds its squares and its products as terms. */
  readonly groups: readonly number[];
}

export interface LinearModel extends Fitted, Terms {
  /** For each class, a weight for each term and then an intercept. */
  readonly coefficients: readonly Float64Array[];
}

export function countTerms({ scaling, groups }: Terms): number {
  return groups.reduce((count, size) => count + (size * (size + 1)) / 2, scaling.means.length);
}

/** Writes the terms of the row that begins at `features[from]`. */
export function writeTerms(
  { scaling, groups }: Terms,
  features: Float32Array,
  from: number,
  out: Float64Array,
): void {
  let term = 0;
  for (; term < scaling.means.length; term++) {
    out[term] = scaled(scaling, term, features[from + term]);
  }
  let start = 0;
  for (const size of groups) {
    for (let one = start; one < start + size; one++) {
      for (let other = one; other < start + size; other++) out[term++] = out[one] * out[other];
    }
    start += size;
  }
}

export function linearScore(coefficients: Float64Array, terms: Float64Array): number {
  const count = coefficients.length - 1;
  let score = coefficients[count];
  for (let term = 0; term < count; term++) score += coefficients[term] * terms[term];
  return score;
}

let terms = new Float64Array(0);

export function predictLinear(model: LinearModel, row: Float32Array, out: Float64Array): void {
  const { outputs, coefficients } = model;
  if (terms.length < coefficients[0].length) terms = new Float64Array(coefficients[0].length);
  writeTerms(model, row, 0, terms);
  for (let label = 0; label < outputs; label++)
    out[label] = linearScore(coefficients[label], terms);
  softmax(out, 0, outputs);
}

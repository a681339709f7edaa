import { sum } from "../estimator.ts";

/**
 * The smallest value with at least this share of the weight at or under it, by quickselect.
 * It reorders both arrays.
 */
export function weightedQuantile(
  values: Float32Array,
  weights: Float32Array,
  quantile: number,
): number {
  let wanted = quantile * sum(weights);
  let [from, to] = [0, values.length];
  for (;;) {
    const pivot = values[(from + to) >> 1];
    let [lessEnd, moreStart, lessWeight, equalWeight] = [from, to, 0, 0];
    for (let index = from; index < moreStart; ) {
      const value = values[index];
      const weight = weights[index];
      if (value === pivot) {
        equalWeight += weight;
        index++;
        continue;
      }
      const other = value < pivot ? lessEnd++ : --moreStart;
      values[index] = values[other];
      weights[index] = weights[other];
      values[other] = value;
      weights[other] = weight;
      if (value < pivot) {
        lessWeight += weight;
        index++;
      }
    }
    if (lessWeight > 0 && wanted <= lessWeight) to = lessEnd;
    else if (wanted <= lessWeight + equalWeight || moreStart === to) return pivot;
    else [from, wanted] = [moreStart, wanted - lessWeight - equalWeight];
  }
}

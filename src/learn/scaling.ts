import type { Dataset } from "./estimator.ts";

/** In deviations. Products of values further out would overflow 32 bits. */
const FARTHEST = 1e6;

/** What each column's known values looked like in training. */
export interface Scaling {
  readonly means: Float64Array;
  /** 1 for a column that never varies. */
  readonly deviations: Float64Array;
}

export function fitScaling({ rows, columns, features, weights }: Dataset): Scaling {
  const means = new Float64Array(columns);
  const squares = new Float64Array(columns);
  const known = new Float64Array(columns);
  let total = 0;
  for (let row = 0; row < rows; row++) {
    const weight = weights?.[row] ?? 1;
    total += weight;
    for (let column = 0; column < columns && weight > 0; column++) {
      const value = features[row * columns + column];
      if (!Number.isFinite(value)) continue;
      // Welford's update, which stays exact for large values that hardly vary.
      const offset = value - means[column];
      known[column] += weight;
      means[column] += offset * (weight / known[column]);
      squares[column] += weight * offset * (value - means[column]);
    }
  }
  // Gaps are filled with the mean before scaling, so they count towards the deviation as zeros.
  return { means, deviations: squares.map((square) => Math.sqrt(square / total) || 1) };
}

/** A value in deviations from its column's mean. A missing or infinite one is taken as the mean. */
export function scaled({ means, deviations }: Scaling, column: number, value: number): number {
  if (!Number.isFinite(value)) return 0;
  const distance = (value - means[column]) / deviations[column];
  return Math.abs(distance) < FARTHEST ? distance : Math.sign(distance) * FARTHEST;
}

/** A copy with its gaps filled and its columns standardised. */
export function standardise(data: Dataset, scaling: Scaling): Dataset {
  const features = data.features.map((value, at) => scaled(scaling, at % data.columns, value));
  return { ...data, features };
}

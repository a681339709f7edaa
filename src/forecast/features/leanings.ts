import { T } from "../tune.ts";
import { columnNamed } from "./columns.ts";
import { CLOSE_KINSHIPS, KINSHIPS } from "./kinships.ts";
import { Field } from "./records.ts";

const SHARES = KINSHIPS.flatMap((kin, at) =>
  ["quickShare", "burstShare", ...(at < CLOSE_KINSHIPS ? ["middleShare"] : [])].map((name) =>
    columnNamed(`${kin}.${name}`),
  ),
);

/** A logistic regression that learns from each ending: a term for each group, and for its shares. */
export class Leanings {
  readonly #weights = new Float64Array(SHARES.length);
  #seen = 0;

  chance(values: Float64Array, records: readonly number[], row: Float32Array): number {
    let sum = 0;
    for (const record of records) sum += values[record + Field.leaning];
    for (let at = 0; at < SHARES.length; at++)
      sum += this.#weights[at] * (row[SHARES[at]] - 0.3 || 0);
    return 1 / (1 + Math.exp(-sum));
  }

  learn(
    values: Float64Array,
    records: readonly number[],
    row: Float32Array,
    failure: number,
    weight: number,
  ): void {
    const chance = this.chance(values, records, row);
    const error = weight * (failure - chance);
    const curvature = weight * chance * (1 - chance);
    for (const record of records) {
      const evidence = Math.min(T.lcap ?? 30, values[record + Field.leaningWeight] + curvature);
      values[record + Field.leaningWeight] = evidence;
      values[record + Field.leaning] += error / (evidence + (T.lprior ?? 20));
    }
    this.#seen += weight;
    const step = error * Math.max(T.lmin ?? 0.005, (T.lstep ?? 0.4) / Math.sqrt(this.#seen + 100));
    for (let at = 0; at < SHARES.length; at++)
      this.#weights[at] += step * (row[SHARES[at]] - 0.3 || 0);
  }
}

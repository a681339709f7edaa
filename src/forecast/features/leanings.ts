import { columnNamed } from "./columns.ts";
import { CLOSE_KINSHIPS, KINSHIPS } from "./kinships.ts";
import { Field } from "./records.ts";

const SHARES = KINSHIPS.flatMap((kin, at) =>
  ["quickShare", "burstShare", ...(at < CLOSE_KINSHIPS ? ["middleShare"] : [])].map((name) =>
    columnNamed(`${kin}.${name}`),
  ),
);
/** Shares are measured from this, so that an unknown one can count as zero. */
const USUAL_SHARE = 0.3;
/** A group's term starts with this much evidence for zero, and never holds more than the most. */
const FIRST_EVIDENCE = 20;
const MOST_EVIDENCE = 30;
/** The steps of the shares' weights shrink with experience, but never stop following drift. */
const STEP_SCALE = 0.4;
const LEAST_STEP = 0.005;

const shareIn = (row: Float32Array, at: number): number => row[SHARES[at]] - USUAL_SHARE || 0;

/** A logistic regression that learns from each ending: a term for each group, and for its shares. */
export class Leanings {
  readonly #weights = new Float64Array(SHARES.length);
  #seen = 100;

  chance(values: Float64Array, records: readonly number[], row: Float32Array): number {
    let sum = 0;
    for (const record of records) sum += values[record + Field.leaning];
    for (let at = 0; at < SHARES.length; at++) sum += this.#weights[at] * shareIn(row, at);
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
      const evidence = Math.min(MOST_EVIDENCE, values[record + Field.leaningWeight] + curvature);
      values[record + Field.leaningWeight] = evidence;
      values[record + Field.leaning] += error / (evidence + FIRST_EVIDENCE);
    }
    this.#seen += weight;
    const step = error * Math.max(LEAST_STEP, STEP_SCALE / Math.sqrt(this.#seen));
    for (let at = 0; at < SHARES.length; at++) this.#weights[at] += step * shareIn(row, at);
  }
}

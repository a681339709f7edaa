import type { Random } from "../../core/random.ts";
import type { Dataset } from "../../learn/estimator.ts";
import type { Steps } from "./steps.ts";

/** Rows that a model could be fitted on. A weight of 0 leaves one out. */
export interface Candidates {
  readonly weights: Float64Array;
  /** How much each has to teach, up to 1. It sways the draw, and not what is learned. */
  readonly interests?: Float64Array;
  /** The row may be overwritten by the next call. */
  rowOf(candidate: number): Float32Array;
  targetOf(candidate: number): number;
}

export interface TrainingSet {
  readonly data: Dataset;
  /** Which of a row's columns the dataset holds. */
  readonly columns: Int32Array;
}

const FEWEST_ROWS = 100;
const INSPECTED_ROWS = 4000;
const ROWS_PER_STEP = 4000;

/** Draws about `mostRows` rows, the heavier the likelier, with weights that undo the bias. */
export function* drawTrainingSet(
  candidates: Candidates,
  offeredColumns: readonly number[],
  mostRows: number,
  random: Random,
): Steps<TrainingSet | undefined> {
  const { interests } = candidates;
  const claims =
    interests?.map((interest, at) => interest * candidates.weights[at]) ?? candidates.weights;
  const bar = claimThatIsAlwaysDrawn(claims, mostRows);
  yield;
  const drawn = draw(claims, bar, random);
  if (drawn.length < FEWEST_ROWS) return undefined;
  yield;
  const columns = tellingColumns(candidates, drawn, offeredColumns);
  if (columns.length === 0) return undefined;

  const rows = drawn.length;
  const features = new Float32Array(rows * columns.length);
  const [targets, weights] = [new Float32Array(rows), new Float32Array(rows)];
  for (let row = 0; row < rows; row++) {
    if (row % ROWS_PER_STEP === 0) yield;
    const candidate = drawn[row];
    pickColumns(candidates.rowOf(candidate), columns, features, row * columns.length);
    targets[row] = candidates.targetOf(candidate);
    weights[row] = candidates.weights[candidate] * Math.max(1, bar / claims[candidate]);
  }
  if (targets.every((target) => target === targets[0])) return undefined;
  return { data: { rows, columns: columns.length, features, targets, weights }, columns };
}

function draw(claims: Float64Array, bar: number, random: Random): number[] {
  const drawn: number[] = [];
  for (let candidate = 0; candidate < claims.length; candidate++) {
    if (claims[candidate] > bar * random.next()) drawn.push(candidate);
  }
  return drawn;
}

export function pickColumns(
  row: Float32Array,
  columns: Int32Array,
  into: Float32Array,
  first: number,
): void {
  for (let at = 0; at < columns.length; at++) into[first + at] = row[columns[at]];
}

/** The claim from which a row is sure to be drawn, if `mostRows` are drawn on average. */
function claimThatIsAlwaysDrawn(claims: Float64Array, mostRows: number): number {
  let [bar, certain] = [Infinity, -1];
  for (;;) {
    let [reaching, others, rest] = [0, 0, 0];
    for (let candidate = 0; candidate < claims.length; candidate++) {
      const claim = claims[candidate];
      if (claim >= bar) reaching++;
      else if (claim > 0) {
        others++;
        rest += claim;
      }
    }
    if (reaching + others <= mostRows) return 0;
    if (reaching <= certain || reaching >= mostRows) return bar;
    [bar, certain] = [rest / (mostRows - reaching), reaching];
  }
}

/** Leaves out the columns that are constant or repeat another, as many are in any one history. */
function tellingColumns(
  candidates: Candidates,
  drawn: readonly number[],
  offered: readonly number[],
): Int32Array {
  const digests = new Float64Array(offered.length);
  const varies = new Uint8Array(offered.length);
  const first = candidates.rowOf(drawn[0]).slice();
  const stride = Math.ceil(drawn.length / INSPECTED_ROWS);
  for (let place = 0; place < drawn.length; place += stride) {
    const row = candidates.rowOf(drawn[place]);
    for (let at = 0; at < offered.length; at++) {
      const value = row[offered[at]];
      if (!Object.is(value, first[offered[at]])) varies[at] = 1;
      digests[at] += (place + 1) * (Number.isNaN(value) ? Math.PI : value);
    }
  }
  return Int32Array.from(offered).filter(
    (_, at) => varies[at] && digests.indexOf(digests[at]) === at,
  );
}

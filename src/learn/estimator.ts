/** Rows to learn from. */
export interface Dataset {
  readonly rows: number;
  readonly columns: number;
  /** Row after row. NaN is a missing value. */
  readonly features: Float32Array;
  /** A class from 0 for each row, or for quantiles the value itself. */
  readonly targets: Float32Array;
  /** How much each row counts; 1 by default. */
  readonly weights?: Float32Array;
  /** By default as many as the targets show, and at least two. */
  readonly classes?: number;
}

/** A dataset that has been checked, with nothing left to a default. */
export type Training = Required<Dataset>;

export interface FitSettings {
  readonly seed: number;
  /** The most threads to use. The model is the same for any number. */
  readonly threads: number;
}

/** A fitted model is plain data, so that it can cross threads. */
export interface Fitted {
  /** The number of classes, or of quantiles. */
  readonly outputs: number;
}

export interface Estimator<Settings, Model extends Fitted> {
  readonly defaults: Settings;
  fit(data: Training, settings: Settings & FitSettings): Model;
  /** Writes each class's probability, or each quantile's value. It allocates nothing. */
  predict(model: Model, row: Float32Array, out: Float64Array): void;
}

/** So many are more likely a number to forecast, and would each cost trees or terms of their own. */
const MOST_CLASSES = 1000;

/** Checks the sizes and the weights, and for a classifier the classes. */
export function toTraining(data: Dataset, classifies: boolean): Training {
  const { rows, columns } = data;
  if (rows < 1 || columns < 1) throw new RangeError("A dataset needs a row and a column.");
  const features = firstOf(data.features, rows * columns, "features");
  const targets = firstOf(data.targets, rows, "targets");
  const weights = firstOf(data.weights ?? new Float32Array(rows).fill(1), rows, "weights");

  let largest = 1;
  for (let row = 0; row < rows; row++) {
    const target = targets[row];
    const isClass = Number.isInteger(target) && target >= 0 && target < (data.classes ?? Infinity);
    if (classifies ? !isClass : !Number.isFinite(target)) {
      throw new RangeError(`Row ${row} has the target ${target}, which cannot be learned.`);
    }
    if (!(weights[row] >= 0 && weights[row] < Infinity)) {
      throw new RangeError(`Row ${row} has the weight ${weights[row]}. Use 0 or more.`);
    }
    largest = Math.max(largest, target);
  }
  if (sum(weights) === 0) throw new RangeError("Every row has a weight of 0.");
  const classes = classifies ? (data.classes ?? largest + 1) : 0;
  if (classes > MOST_CLASSES) {
    throw new RangeError(
      `${classes} classes are over the limit of ${MOST_CLASSES}. For a number, fit a quantile.`,
    );
  }
  return { rows, columns, features, targets, weights, classes };
}

function firstOf(values: Float32Array, length: number, name: string): Float32Array {
  if (values.length < length) {
    throw new RangeError(`The dataset needs ${length} ${name} but has ${values.length}.`);
  }
  return values.subarray(0, length);
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** The total weight of each class. */
export function classWeights({ rows, targets, weights, classes }: Training): Float64Array {
  const totals = new Float64Array(classes);
  for (let row = 0; row < rows; row++) totals[targets[row]] += weights[row];
  return totals;
}

/** The log of each class's share of the weight. A class without rows gets a tiny share. */
export function logClassShares(data: Training): number[] {
  const totals = classWeights(data);
  return Array.from(totals, (total) => Math.log(Math.max(total / sum(totals), 1e-7)));
}

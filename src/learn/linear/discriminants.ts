import { scratchWorkspace } from "../compute/workspace.ts";
import {
  classWeights,
  type Estimator,
  type Fitted,
  logClassShares,
  sum,
  type Training,
} from "../estimator.ts";
import { fitScaling, type Scaling, scaled } from "../scaling.ts";
import { softmax } from "../softmax.ts";
import { Scatter } from "./scatter.ts";
import { checkSolvable, solve } from "./solve.ts";
import { countTerms, type LinearModel, predictLinear, type Terms, writeTerms } from "./terms.ts";

export interface DiscriminantSettings {
  /** Added to each standardised variance, so that constant or repeated columns do no harm. */
  readonly ridge: number;
}

export interface ExpandedSettings extends DiscriminantSettings {
  /** The lengths of the runs of columns within which products are taken; by default one run. */
  readonly groups?: readonly number[];
}

export interface QuadraticModel extends Fitted {
  readonly scaling: Scaling;
  readonly means: readonly Float64Array[];
  readonly variances: readonly Float64Array[];
  readonly intercepts: readonly number[];
}

const DEFAULTS: DiscriminantSettings = { ridge: 1e-4 };

function eachRow(
  data: Training,
  terms: Terms,
  visit: (values: Float64Array, label: number, weight: number) => void,
): void {
  const values = new Float64Array(countTerms(terms));
  for (let row = 0; row < data.rows; row++) {
    writeTerms(terms, data.features, row * data.columns, values);
    visit(values, data.targets[row], data.weights[row]);
  }
}

/** Each class's mean of every term, or of its squared distance from that class's centre. */
function classMeans(data: Training, terms: Terms, centres?: Float64Array[]): Float64Array[] {
  const totals = classWeights(data);
  const means = Array.from(totals, () => new Float64Array(countTerms(terms)));
  eachRow(data, terms, (values, label, weight) => {
    const [mean, centre, share] = [means[label], centres?.[label], weight / totals[label] || 0];
    for (let term = 0; term < values.length; term++) {
      mean[term] += share * (centre ? (values[term] - centre[term]) ** 2 : values[term]);
    }
  });
  return means;
}

function fitLinear(
  data: Training,
  groups: readonly number[],
  { ridge, threads }: DiscriminantSettings & { threads: number },
): LinearModel {
  const terms = { scaling: fitScaling(data), groups };
  const size = countTerms(terms);
  checkSolvable(size);
  const means = classMeans(data, terms);
  const scatter = new Scatter(scratchWorkspace(threads, (data.rows * size * size) / 50), size);
  const total = sum(data.weights);
  eachRow(data, terms, (values, label, weight) => {
    const mean = means[label];
    for (let term = 0; term < size; term++) values[term] -= mean[term];
    scatter.add(values, weight / total);
  });
  const covariance = scatter.take();
  for (const [term, line] of covariance.entries()) line[term] += ridge * Math.max(1, line[term]);

  const priors = logClassShares(data);
  const coefficients = solve(covariance, means).map((weights, label) => {
    const reach = sum(weights.map((weight, term) => weight * means[label][term]));
    return Float64Array.of(...weights, priors[label] - reach / 2);
  });
  return { outputs: data.classes, ...terms, coefficients };
}

/** Linear discriminant analysis: Gaussian classes that share one covariance. */
export const lda: Estimator<DiscriminantSettings, LinearModel> = {
  defaults: DEFAULTS,
  fit: (data, settings) => fitLinear(data, [], settings),
  predict: predictLinear,
};

/** The same on the columns, their squares and their products. */
export const elda: Estimator<ExpandedSettings, LinearModel> = {
  defaults: DEFAULTS,
  fit(data, settings) {
    const { groups = [data.columns] } = settings;
    if (sum(groups) > data.columns) throw new RangeError("The groups outnumber the columns.");
    return fitLinear(data, groups, settings);
  },
  predict: predictLinear,
};

/** Quadratic discriminant analysis, where each class has a diagonal covariance of its own. */
export const qda: Estimator<DiscriminantSettings, QuadraticModel> = {
  defaults: DEFAULTS,
  fit(data, { ridge }) {
    const terms = { scaling: fitScaling(data), groups: [] };
    const means = classMeans(data, terms);
    const totals = classWeights(data);
    const variances = classMeans(data, terms, means).map((variance) =>
      variance.map((value) => value + ridge),
    );
    // A class without rows has no spread, and would claim every row at the centre.
    const intercepts = logClassShares(data).map((prior, label) =>
      totals[label] > 0 ? prior - sum(variances[label].map(Math.log)) / 2 : -Infinity,
    );
    return { outputs: data.classes, scaling: terms.scaling, means, variances, intercepts };
  },
  predict({ outputs, scaling, means, variances, intercepts }, row, out) {
    out.set(intercepts);
    for (let column = 0; column < scaling.means.length; column++) {
      const value = scaled(scaling, column, row[column]);
      for (let label = 0; label < outputs; label++) {
        out[label] -= (value - means[label][column]) ** 2 / (2 * variances[label][column]);
      }
    }
    softmax(out, 0, outputs);
  },
};

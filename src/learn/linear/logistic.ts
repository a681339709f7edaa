import { scratchWorkspace } from "../compute/workspace.ts";
import { type Estimator, logClassShares, sum, type Training } from "../estimator.ts";
import { fitScaling, standardise } from "../scaling.ts";
import { softmax } from "../softmax.ts";
import { Scatter } from "./scatter.ts";
import { checkSolvable, solve } from "./solve.ts";
import { type LinearModel, linearScore, predictLinear } from "./terms.ts";

const MOST_STEPS = 50;
const SMALLEST_STRIDE = 2 ** -20;
/** Stop once a full step would lower the mean loss by less than this. */
const TOLERANCE = 1e-8;
/** Keeps the 32-bit curvature positive definite. It slows a step and does not move the optimum. */
const DAMPING = 1e-5;

export interface LogisticSettings {
  /** The penalty on standardised coefficients, in units of weight: scikit-learn's 1 / C. */
  readonly l2: number;
}

/** The loss at some coefficients, which lie class after class. */
interface Point {
  readonly coefficients: Float64Array;
  readonly loss: number;
  readonly gradient: Float64Array;
  /** Row after row, for each class. */
  readonly chances: Float64Array;
}

class Likelihood {
  readonly #data: Training;
  readonly #l2: number;
  readonly #scatter: Scatter;
  /** One row and then a 1, for the intercept. */
  readonly #terms: Float64Array;
  /** Of two classes, the first keeps coefficients of zero. */
  readonly #firstFree: number;

  constructor(data: Training, l2: number, threads: number) {
    const size = data.columns + 1;
    this.#firstFree = data.classes === 2 ? 1 : 0;
    checkSolvable(size * (data.classes - this.#firstFree));
    this.#data = data;
    this.#l2 = l2;
    this.#scatter = new Scatter(scratchWorkspace(threads, (data.rows * size * size) / 50), size);
    this.#terms = new Float64Array(size).fill(1);
  }

  byClass(values: Float64Array): Float64Array[] {
    const size = this.#terms.length;
    return Array.from({ length: this.#data.classes }, (_, label) =>
      values.subarray(label * size, (label + 1) * size),
    );
  }

  at(coefficients: Float64Array): Point {
    const { rows, classes, targets, weights } = this.#data;
    const gradient = coefficients.map((value, index) => this.#penalty(index) * value);
    let loss = sum(gradient.map((slope, index) => slope * coefficients[index])) / 2;
    const chances = new Float64Array(rows * classes);
    const [classCoefficients, classGradients] = [
      this.byClass(coefficients),
      this.byClass(gradient),
    ];
    for (let row = 0; row < rows; row++) {
      const terms = this.#termsOf(row);
      const first = row * classes;
      for (let label = this.#firstFree; label < classes; label++) {
        chances[first + label] = linearScore(classCoefficients[label], terms);
      }
      const trueScore = chances[first + targets[row]];
      loss += weights[row] * (softmax(chances, first, first + classes) - trueScore);
      for (let label = this.#firstFree; label < classes; label++) {
        const error = weights[row] * (chances[first + label] - Number(label === targets[row]));
        const slopes = classGradients[label];
        for (let term = 0; term < terms.length; term++) slopes[term] += error * terms[term];
      }
    }
    return { coefficients, loss, gradient, chances };
  }

  newtonStep({ gradient, chances }: Point): Float64Array {
    const size = this.#terms.length;
    const free = this.#data.classes - this.#firstFree;
    const curvature = Array.from({ length: free * size }, (): number[] => []);
    for (let one = 0; one < free; one++) {
      for (let other = one; other < free; other++) {
        const block = this.#curvature(chances, one + this.#firstFree, other + this.#firstFree);
        block.forEach((line, term) => {
          curvature[one * size + term].push(...line);
          if (other !== one) curvature[other * size + term].push(...line);
        });
      }
    }
    for (const [index, line] of curvature.entries()) {
      line[index] += DAMPING * (line[index] + DAMPING) + this.#penalty(index);
    }
    const step = new Float64Array(gradient.length);
    const fixed = this.#firstFree * size;
    step.set(solve(curvature, [gradient.subarray(fixed)])[0], fixed);
    return step;
  }

  #curvature(chances: Float64Array, one: number, other: number): number[][] {
    const { rows, classes, weights } = this.#data;
    for (let row = 0; row < rows; row++) {
      const rest = Number(one === other) - chances[row * classes + other];
      this.#scatter.add(this.#termsOf(row), weights[row] * chances[row * classes + one] * rest);
    }
    return this.#scatter.take();
  }

  #termsOf(row: number): Float64Array {
    const { columns, features } = this.#data;
    for (let column = 0; column < columns; column++) {
      this.#terms[column] = features[row * columns + column];
    }
    return this.#terms;
  }

  #penalty(index: number): number {
    return index % this.#terms.length === this.#data.columns ? 0 : this.#l2;
  }
}

/** Newton's method, halving each step until it lowers the loss. */
function minimise(likelihood: Likelihood, start: Float64Array, tolerance: number): Float64Array {
  let point = likelihood.at(start);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const from = point;
    const step = likelihood.newtonStep(from);
    if (!(sum(step.map((value, index) => value * from.gradient[index])) > tolerance)) break;
    for (let stride = 1; !(point.loss < from.loss); stride /= 2) {
      if (stride < SMALLEST_STRIDE) return from.coefficients;
      point = likelihood.at(from.coefficients.map((value, index) => value - stride * step[index]));
    }
  }
  return point.coefficients;
}

/** Logistic regression; multinomial beyond two classes. */
export const logistic: Estimator<LogisticSettings, LinearModel> = {
  defaults: { l2: 1 },
  fit(data, { l2, threads }) {
    const scaling = fitScaling(data);
    const { features } = standardise(data, scaling);
    const likelihood = new Likelihood({ ...data, features }, l2, threads);
    const start = new Float64Array(data.classes * (data.columns + 1));
    const priors = logClassShares(data);
    for (const [label, coefficients] of likelihood.byClass(start).entries()) {
      coefficients[data.columns] = priors[label] - priors[0];
    }
    const best = minimise(likelihood, start, TOLERANCE * sum(data.weights));
    return { outputs: data.classes, scaling, groups: [], coefficients: likelihood.byClass(best) };
  },
  predict: predictLinear,
};

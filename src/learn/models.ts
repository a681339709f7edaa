import { availableParallelism } from "node:os";
import {
  type Dataset,
  type Estimator,
  type FitSettings,
  type Fitted,
  toTraining,
} from "./estimator.ts";
import { elda, lda, qda } from "./linear/discriminants.ts";
import { logistic } from "./linear/logistic.ts";
import { boosted, quantile } from "./trees/boosted.ts";
import { forest } from "./trees/forest.ts";

const ESTIMATORS = { boosted, quantile, forest, lda, elda, qda, logistic };

type Estimators = typeof ESTIMATORS;
type Kind = keyof Estimators;

/** An estimator's name, and the settings that differ from its defaults. */
export type Recipe = {
  [Name in Kind]: { readonly kind: Name } & Partial<Estimators[Name]["defaults"] & FitSettings>;
}[Kind];

export interface Model extends Fitted {
  readonly kind: Kind;
}

/** Blocks until the model is fitted, using every core if the data is large. */
export function fit(recipe: Recipe, data: Dataset): Model {
  if (!Object.hasOwn(ESTIMATORS, recipe.kind)) {
    const kinds = Object.keys(ESTIMATORS).join(", ");
    throw new RangeError(`There is no estimator "${recipe.kind}". Choose from ${kinds}.`);
  }
  const estimator: Estimator<object, Fitted> = ESTIMATORS[recipe.kind];
  const given = Object.entries(recipe).filter(([, value]) => value !== undefined);
  const settings = { ...estimator.defaults, seed: 0, threads: availableParallelism() };
  const training = toTraining(data, recipe.kind !== "quantile");
  const fitted = estimator.fit(training, { ...settings, ...Object.fromEntries(given) });
  return { kind: recipe.kind, ...fitted };
}

/** Fills `out` with each class's probability, or each quantile's value, and returns it. */
export function predict(model: Model, row: Float32Array, out: Float64Array): Float64Array {
  const estimator: Estimator<object, Fitted> = ESTIMATORS[model.kind];
  estimator.predict(model, row, out);
  return out;
}

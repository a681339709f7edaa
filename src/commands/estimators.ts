export type { Dataset } from "../learn/estimator.ts";
export { fit, type Model, predict, type Recipe } from "../learn/models.ts";
export { fitScaling, type Scaling, standardise } from "../learn/scaling.ts";
export { smote } from "../learn/smote.ts";

export { type PredictOptions, predict } from "./predict.ts";
export type * from "./result.ts";

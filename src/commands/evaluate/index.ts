export { type EvaluateOptions, evaluate } from "./evaluate.ts";
export type * from "./result.ts";

export type { Fidelity } from "./fidelity.ts";
export type { Advice } from "./recommendation.ts";
export { type ReplayOptions, replay } from "./replay.ts";
export type { PolicyResult, ReplayResult } from "./result.ts";
export type { WaitMeasures } from "./waits.ts";

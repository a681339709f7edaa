import type { TrainResult } from "./result.ts";
import type { TrainOptions } from "./train.ts";

export type { Choice } from "../../schedule/agent/sight.ts";
export type { Environment, EnvironmentStep } from "./environment.ts";
export { type EnvironmentOptions, openEnvironment } from "./ground.ts";
export type { CurvePoint, HeldOutScore, TrainResult } from "./result.ts";
export type { TrainOptions, TrainProgress } from "./train.ts";
export { deepRmWorkload, scaledWorkload, type WorkloadOptions } from "./workloads.ts";

/** Trains a scheduling agent, and leaves in `out` the one that did best on the held-out jobs. */
export async function train(options: TrainOptions): Promise<TrainResult> {
  return (await import("./train.ts")).train(options);
}

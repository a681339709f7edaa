import type { Launch } from "../../core/backend.ts";
import type { Ended } from "../../core/events.ts";

export type Ending = Omit<Ended, "kind" | "attempt">;
export type Steering = "stop" | "suspend" | "resume";

export interface Start {
  readonly kind: "start";
  readonly launch: Launch;
  /** Its CUDA_VISIBLE_DEVICES; absent on a machine without GPUs. */
  readonly gpus?: readonly string[];
}

/** From the controller to its keeper. They travel in groups. */
export type Request = Start | { readonly kind: Steering | "forget"; readonly token: string };

/** From a keeper to its controller, also in groups. */
export type Notice = { readonly token: string } & (
  | { readonly kind: "started"; readonly at: number }
  | { readonly kind: "ended"; readonly ending: Ending }
  /** An earlier controller's keeper claimed the token first. */
  | { readonly kind: "taken" }
  /** The token could not be claimed, so nothing was started. */
  | { readonly kind: "refused"; readonly cause: string }
);

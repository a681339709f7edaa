import type { AttemptId, JobId, NodeId } from "./jobs.ts";
import type { Reason } from "./reason.ts";

/** A new size. What is left out stays as it is. */
export interface Resize {
  cpus?: number;
  memoryBytes?: number;
  limitSeconds?: number;
}

/** One node's share of an attempt. The shares of an attempt add up to 1. */
export interface Slice {
  readonly node: NodeId;
  readonly share: number;
}

/** Made by the engine, from `Plan.start`. */
export interface Start {
  kind: "start";
  job: JobId;
  attempt: AttemptId;
  /** Empty when the backend places jobs. */
  placement: readonly Slice[];
  packedMemoryBytes: number;
  reason: Reason;
}

/** What follows an attempt that did not complete. */
export type Verdict =
  | ({ kind: "retry"; reason: Reason; notBefore?: number; avoidNode?: NodeId } & Resize)
  | { kind: "giveUp"; reason: Reason };

/** What a policy may ask for, besides a start. */
export type Proposal = { reason: Reason } & (
  | (Verdict & { job: JobId })
  /** Ends an attempt as `stopped`. If it was the job's last, the remedy says what follows. */
  | { kind: "stop"; attempt: AttemptId }
  /** A suspended attempt gives back its resources, and resumes where it was. */
  | { kind: "suspend" | "resume"; attempt: AttemptId }
  /** Changes an attempt that is released but not yet running, keeping its place in the queue. */
  | { kind: "amend"; attempt: AttemptId; memoryBytes: number; limitSeconds: number }
  /** Changes the next attempt of jobs that have not ended. */
  | ({ kind: "resize"; jobs: readonly JobId[] } & Resize)
  | { kind: "hold" | "unhold"; jobs: readonly JobId[] }
  | { kind: "defer"; job: JobId; until: number }
  /** A completed job's result is in doubt: its dependants are held. */
  | { kind: "flag"; job: JobId }
  /** An avoided node takes only work that is placed on it by name, such as a probe. */
  | { kind: "avoid" | "trust"; node: NodeId }
);

/** Requests to the world, in the imperative. Only a backend's event moves an attempt on. */
export type Decision = Start | Proposal;

/** Why the engine turned a proposal down. */
export type Refusal =
  | "over-capacity"
  | "wrong-state"
  | "not-idempotent"
  | "never-rerun"
  | "past-cap"
  | "past-budget"
  | "too-many-avoided"
  | "backend-cannot"
  | "paused";

export function retry(
  size: Resize & { notBefore?: number; avoidNode?: NodeId },
  reason: Reason,
): Verdict {
  return { kind: "retry", ...size, reason };
}

export function giveUp(reason: Reason): Verdict {
  return { kind: "giveUp", reason };
}

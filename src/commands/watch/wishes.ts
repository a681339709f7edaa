import type { Followed } from "./tracker.ts";

interface Wished {
  /** When the remedy decided on it. */
  readonly at: number;
  readonly why: string;
  /** What the log last said of it, so that a wish that has to wait is not said again each round. */
  said?: string;
}

export type RequeueWish = Wished & { action: "requeue"; attempt: Followed; memoryBytes: number };
export type StopWish = Wished & { action: "stop"; attempt: Followed; limitSeconds: number };
export type DrainWish = Wished & { action: "drain"; node: string; partitions: readonly string[] };

/** What the remedy has decided, and the operator's terms have yet to allow. */
export type Wish = RequeueWish | StopWish | DrainWish;

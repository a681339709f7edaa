import type { Losses } from "../../learn/reinforcement/learner.ts";
import type { Reading } from "../load-history.ts";
import type { WaitMeasures } from "../replay/waits.ts";

/** How training stood at a trial on the held-out jobs. Losses are means since the last trial. */
export interface CurvePoint extends Partial<Losses> {
  readonly steps: number;
  readonly cpuSeconds: number;
  /** The mean bounded slowdown of the held-out jobs. */
  readonly slowdown: number;
  readonly longestWaitSeconds: number;
}

export interface HeldOutScore extends WaitMeasures {
  readonly schedule: string;
}

export interface TrainResult {
  readonly out: string;
  readonly learner: string;
  readonly preset: string;
  readonly seed: number;
  readonly trainingJobs: number;
  readonly heldOutJobs: number;
  /** The steps taken in all, and how many of them were taken before this call. */
  readonly steps: number;
  readonly resumedAtSteps: number;
  /** What this call spent on training. */
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly wasInterrupted: boolean;
  /** The agent that was kept is the one from this step; 0 if training never improved on its start. */
  readonly keptAtSteps: number;
  /** That agent first, and then `sjf`, `forecast` and `easy`. */
  readonly heldOut: readonly HeldOutScore[];
  /** Whether its slowdown is at least 1% lower. */
  readonly beats: { readonly sjf: boolean; readonly forecast: boolean };
  readonly curve: readonly CurvePoint[];
  readonly reading?: Reading;
}

import type { JobId } from "../../core/jobs.ts";
import type { Plan, View } from "../../core/policies.ts";
import type { Observation, Shape } from "../../learn/reinforcement/task.ts";
import type { Outlook } from "../forecast/outlook.ts";
import type { Wager } from "../forecast/wager.ts";
import type { Queue } from "../queue.ts";
import type { Flow } from "./flow.ts";

/** The pace of the history that an agent was trained on. It sees times in these units. */
export interface Scales {
  /** The median gap between arrivals. */
  readonly gapSeconds: number;
  /** The mean run time, and the longest. */
  readonly runSeconds: number;
  readonly longestSeconds: number;
}

/** The first action starts nothing, and lets time pass. */
export const WAIT = 0;

/** A choice that an agent is asked to make. Its arrays are reused for the next one. */
export interface Choice extends Observation {
  /** By action: the job that it would start, or NONE for one that waits. */
  readonly jobs: Int32Array;
}

/** What the schedule knows, from which a sight takes its part. */
export interface Scene {
  readonly view: View;
  readonly queue: Queue;
  readonly outlook: Outlook;
  readonly wager: Wager;
  readonly flow: Flow;
  readonly scales: Scales;
}

/** How the cluster and its queue are put to an agent. */
export interface Sight {
  readonly choice: Choice;
  /** How long a wait lasts if nothing happens. */
  readonly waitSeconds: number;
  queued(job: JobId): void;
  dequeued(job: JobId): void;
  /** Fills `choice`, and says how many jobs it offers. */
  look(plan: Plan, mayWait: boolean): number;
}

export interface SightKind {
  new (scene: Scene): Sight;
  readonly shape: Shape;
  /** The names of a row's first features. Any others are zero. */
  readonly features: readonly string[];
}

/** A share of a resource; 0 of one that is not counted. */
export function shareOf(amount: number, total: number): number {
  return total > 0 && total < Infinity ? amount / total : 0;
}

import type { Random } from "../../core/random.ts";
import type { Actor } from "./actor.ts";
import type { Memory } from "./memory.ts";
import type { Shape } from "./task.ts";

export interface LearnerSettings {
  readonly hidden: readonly number[];
  /** The deviation of the first weights; by default He's. */
  readonly weightDeviation?: number;
  readonly learningRate: number;
  /** The learning rate is halved after this many steps, a third after twice as many, and so on. */
  readonly coolingSteps: number;
  readonly batchSize: number;
  readonly memorySteps: number;
  /** How many rewards are summed before a critic's estimate stands in for the rest. */
  readonly returnSteps: number;
  /** Steps taken before the first update, and from then on between updates. */
  readonly warmUpSteps: number;
  readonly stepsPerUpdate: number;
  /** The entropy aimed for, as a share of the prior's: at first, and in the long run. */
  readonly entropyShares: readonly [first: number, last: number];
  readonly firstTemperature: number;
  readonly temperatureRate: number;
  /** The least temperature, as a share of the critics' error. Below it, an actor follows noise. */
  readonly leastTemperature: number;
  /** Target critics move this share of the way to the critics, once in so many updates. */
  readonly targetShare: number;
  readonly targetEvery: number;
}

/** How an update went. A learner without a critic has no loss for one. */
export interface Losses {
  readonly actorLoss: number;
  readonly criticLoss?: number;
  readonly entropy: number;
  readonly temperature: number;
}

export interface Learner {
  readonly actor: Actor;
  /** Every number that must be saved for training to go on from here. */
  readonly state: readonly Float32Array[];
  /** Steps to take before the first update, and between updates. */
  readonly warmUpSteps: number;
  readonly stepsPerUpdate: number;
  /** `cooling` falls from 1 towards 0 as training goes on. */
  update(memory: Memory, cooling: number): Losses;
}

export type LearnerKind = new (shape: Shape, settings: LearnerSettings, random: Random) => Learner;

import type { Random } from "../../core/random.ts";
import { approach } from "../network/network.ts";
import type { Learner, LearnerKind, LearnerSettings, Losses } from "./learner.ts";
import { Memory } from "./memory.ts";
import { AdvantageActorCritic, Reinforce } from "./policy-gradient.ts";
import { SoftActorCritic } from "./soft-actor-critic.ts";
import type { Observation, Task } from "./task.ts";

export const LEARNERS = {
  sac: SoftActorCritic,
  reinforce: Reinforce,
  a2c: AdvantageActorCritic,
} as const satisfies Record<string, LearnerKind>;

export type LearnerName = keyof typeof LEARNERS;

/** The weights that are kept are a mean over about this share of the latest steps. */
const AVERAGED_SHARE = 0.1;

/** A learner at its task, episode after episode. Nothing in it depends on the clock. */
export class Practice {
  readonly learner: Learner;
  /** The steps taken so far, those before a resumption included. */
  steps: number;
  /** The actor's recent weights, averaged: each update leaves noise in them, which this removes. */
  readonly weights: Float32Array;
  /** Every number that must be saved for practice to go on from here. */
  readonly state: readonly Float32Array[];
  readonly #task: Task;
  readonly #settings: LearnerSettings;
  readonly #random: Random;
  readonly #memory: Memory;
  #observation: Observation | undefined;

  constructor(
    task: Task,
    learner: LearnerName,
    settings: LearnerSettings,
    random: Random,
    steps: number = 0,
  ) {
    this.learner = new LEARNERS[learner](task.shape, settings, random.fork());
    this.steps = steps;
    this.weights = this.learner.actor.network.parameters.slice();
    this.state = [this.weights, ...this.learner.state];
    this.#task = task;
    this.#settings = settings;
    this.#random = random;
    this.#memory = new Memory(task.shape, settings.memorySteps);
  }

  /** Takes the steps that one update needs, and makes it unless the memory is still too short. */
  advance(): Losses | undefined {
    const { learner, weights } = this;
    for (let step = 0; step < learner.stepsPerUpdate; step++) this.#step();
    if (this.#memory.end < learner.warmUpSteps) return undefined;
    const losses = learner.update(this.#memory, 1 / (1 + this.steps / this.#settings.coolingSteps));
    const share = Math.min(1, learner.stepsPerUpdate / (AVERAGED_SHARE * this.steps));
    approach(weights, learner.actor.network.parameters, share);
    return losses;
  }

  #step(): void {
    const observation = this.#observation ?? this.#task.reset();
    const { actor } = this.learner;
    const action = actor.draw(observation, this.#random);
    this.#memory.addChoice(observation, actor.chances, action);
    const outcome = this.#task.step(action);
    this.#memory.addOutcome(outcome.reward, outcome.discount);
    this.#observation = outcome.observation;
    this.steps++;
  }
}

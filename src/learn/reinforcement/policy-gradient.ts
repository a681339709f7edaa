import type { Random } from "../../core/random.ts";
import { Workspace } from "../compute/workspace.ts";
import { Adam } from "../network/adam.ts";
import { Actor } from "./actor.ts";
import { Batch } from "./batch.ts";
import type { Learner, LearnerSettings, Losses } from "./learner.ts";
import type { Memory } from "./memory.ts";
import { Scorer } from "./scorer.ts";
import type { Shape } from "./task.ts";

const BATCH_STEPS = 512;
/** The weight of the entropy bonus, beside advantages that are scaled to a deviation of one. */
const TEMPERATURE = 0.01;
/** REINFORCE sums this many rewards: by then the episode is over, or discounted to little. */
const WHOLE_RETURN_STEPS = 512;

/** What the two baselines share: each step is learned from once, soon after it was taken. */
abstract class PolicyGradient implements Learner {
  readonly actor: Actor;
  readonly state: Float32Array[];
  readonly warmUpSteps: number;
  readonly stepsPerUpdate: number = BATCH_STEPS;
  protected readonly workspace: Workspace = new Workspace();
  protected readonly states: Batch;
  protected readonly advantages: Float32Array = new Float32Array(BATCH_STEPS);
  readonly #learningRate: number;
  readonly #optimiser: Adam;
  readonly #costs: Float32Array;

  constructor(shape: Shape, settings: LearnerSettings, random: Random, returnSteps: number) {
    this.warmUpSteps = BATCH_STEPS + returnSteps + 1;
    this.#learningRate = settings.learningRate;
    this.states = new Batch(this.workspace, shape, BATCH_STEPS);
    this.actor = new Actor(this.workspace, this.states, settings.hidden);
    this.actor.network.randomise(random, settings.weightDeviation);
    this.#optimiser = new Adam(this.actor.network);
    this.#costs = this.states.byAction();
    this.state = [...this.#optimiser.state];
  }

  /** Fills `advantages` for the steps from `first` on. Returns the critic's loss, if any. */
  protected abstract judge(memory: Memory, first: number, learningRate: number): number | undefined;

  update(memory: Memory, cooling: number): Losses {
    const { actor, states, advantages } = this;
    const first = memory.end - this.warmUpSteps;
    states.clear();
    const taken = Array.from(advantages, (_, index) => memory.recall(first + index, states));
    const criticLoss = this.judge(memory, first, this.#learningRate * cooling);

    const mean = advantages.reduce((total, value) => total + value / BATCH_STEPS, 0);
    const squares = advantages.reduce((total, value) => total + (value - mean) ** 2, 0);
    const deviation = Math.sqrt(squares / BATCH_STEPS) || 1;
    // Dividing by the chance of having taken it makes one action's advantage stand for them all.
    this.#costs.fill(0);
    for (const [state, at] of taken.entries()) {
      this.#costs[at] = (mean - advantages[state]) / deviation / states.behaviour[at];
    }
    actor.forward(states);
    const actorLoss = actor.backward(states, this.#costs, TEMPERATURE);
    this.#optimiser.step(this.#learningRate * cooling);
    return { actorLoss, criticLoss, entropy: actor.entropy(states), temperature: TEMPERATURE };
  }
}

/** Williams's REINFORCE: an action is as good as all the rewards that followed, less their mean. */
export class Reinforce extends PolicyGradient {
  constructor(shape: Shape, settings: LearnerSettings, random: Random) {
    super(shape, settings, random, WHOLE_RETURN_STEPS);
  }

  protected judge(memory: Memory, first: number): undefined {
    let later = memory.stretch(first + BATCH_STEPS, WHOLE_RETURN_STEPS).reward;
    for (let index = BATCH_STEPS - 1; index >= 0; index--) {
      const { reward, discount } = memory.stretch(first + index, 1);
      later = reward + discount * later;
      this.advantages[index] = later;
    }
  }
}

/** Advantage actor-critic: a critic stands in for later rewards, and says what was to be expected. */
export class AdvantageActorCritic extends PolicyGradient {
  readonly #returnSteps: number;
  readonly #laterStates: Batch;
  readonly #critic: Scorer;
  readonly #criticOptimiser: Adam;
  /** Values are in this unit, which is fixed at the first update. */
  readonly #unit = new Float32Array(1);

  constructor(shape: Shape, settings: LearnerSettings, random: Random) {
    super(shape, settings, random, settings.returnSteps);
    this.#returnSteps = settings.returnSteps;
    this.#laterStates = new Batch(this.workspace, shape, BATCH_STEPS);
    this.#critic = new Scorer(this.workspace, this.states, settings.hidden);
    this.#critic.network.randomise(random, settings.weightDeviation);
    this.#criticOptimiser = new Adam(this.#critic.network);
    this.state.push(this.#unit, ...this.#criticOptimiser.state);
  }

  protected judge(memory: Memory, first: number, learningRate: number): number {
    const { advantages, states } = this;
    const critic = this.#critic;
    this.#unit[0] ||= memory.usualReturn();
    this.#laterStates.clear();
    for (let index = 0; index < BATCH_STEPS; index++) {
      memory.recall(first + index + this.#returnSteps, this.#laterStates);
    }
    critic.forward(this.#laterStates);
    for (let index = 0; index < BATCH_STEPS; index++) {
      const { reward, discount } = memory.stretch(first + index, this.#returnSteps);
      advantages[index] = reward / this.#unit[0] + discount * critic.byState[index];
    }

    critic.forward(states);
    let loss = 0;
    for (let index = 0; index < BATCH_STEPS; index++) {
      advantages[index] -= critic.byState[index];
      critic.stateSlopes[index] = -advantages[index] / BATCH_STEPS;
      loss += advantages[index] ** 2 / 2 / BATCH_STEPS;
    }
    critic.backward(states);
    this.#criticOptimiser.step(learningRate);
    return loss;
  }
}

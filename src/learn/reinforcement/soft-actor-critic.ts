import type { Random } from "../../core/random.ts";
import { Workspace } from "../compute/workspace.ts";
import { Adam, type Trainable } from "../network/adam.ts";
import { approach } from "../network/network.ts";
import { Actor } from "./actor.ts";
import { Batch } from "./batch.ts";
import { Critic } from "./critic.ts";
import type { Learner, LearnerSettings, Losses } from "./learner.ts";
import type { Memory } from "./memory.ts";
import type { Shape } from "./task.ts";

/** Where the aim cannot be met, the temperature would otherwise run off for ever. */
const [COLDEST, HOTTEST] = [1e-5, 100];
/** The weight of the latest update in the critics' mean error. */
const ERROR_WEIGHT = 0.002;

interface Twin {
  readonly critic: Critic;
  readonly target: Critic;
  readonly optimiser: Adam;
}

/** Soft actor-critic for discrete actions (Christodoulou, 2019), with returns over several steps. */
export class SoftActorCritic implements Learner {
  readonly actor: Actor;
  readonly state: readonly Float32Array[];
  readonly warmUpSteps: number;
  readonly stepsPerUpdate: number;
  readonly #settings: LearnerSettings;
  readonly #random: Random;
  readonly #twins: Twin[];
  readonly #actorOptimiser: Adam;
  readonly #logTemperature: Trainable;
  readonly #temperatureOptimiser: Adam;
  /** The states drawn from memory, and the states that each had led to some steps later. */
  readonly #states: Batch;
  readonly #laterStates: Batch;
  readonly #taken: Int32Array;
  readonly #targets: Float32Array;
  readonly #discounts: Float32Array;
  readonly #costs: Float32Array;
  /** Values are in this unit, which is fixed at the first update so that any task suits them. */
  readonly #unit = new Float32Array(1);
  #updates = 0;
  #squaredError = 0;

  constructor(shape: Shape, settings: LearnerSettings, random: Random) {
    const { batchSize, hidden, weightDeviation } = settings;
    const workspace = new Workspace();
    this.#settings = settings;
    this.#random = random;
    this.warmUpSteps = settings.warmUpSteps;
    this.stepsPerUpdate = settings.stepsPerUpdate;
    this.#states = new Batch(workspace, shape, batchSize);
    this.#laterStates = new Batch(workspace, shape, batchSize);
    this.#taken = new Int32Array(batchSize);
    this.#targets = new Float32Array(batchSize);
    this.#discounts = new Float32Array(batchSize);
    this.#costs = this.#states.byAction();

    this.actor = new Actor(workspace, this.#states, hidden);
    this.actor.network.randomise(random, weightDeviation);
    this.#actorOptimiser = new Adam(this.actor.network);
    this.#twins = [0, 1].map(() => {
      const [critic, target] = [0, 1].map(() => new Critic(workspace, this.#states, hidden));
      critic.network.randomise(random, weightDeviation);
      target.network.parameters.set(critic.network.parameters);
      return { critic, target, optimiser: new Adam(critic.network) };
    });
    const parameters = Float32Array.of(Math.log(settings.firstTemperature));
    this.#logTemperature = { parameters, gradient: new Float32Array(1) };
    this.#temperatureOptimiser = new Adam(this.#logTemperature);
    this.state = [
      this.#unit,
      ...this.#actorOptimiser.state,
      ...this.#temperatureOptimiser.state,
      ...this.#twins.flatMap(({ target, optimiser }) => [
        target.network.parameters,
        ...optimiser.state,
      ]),
    ];
  }

  update(memory: Memory, cooling: number): Losses {
    const { actor } = this;
    const [states, laterStates] = [this.#states, this.#laterStates];
    const { learningRate, targetEvery, targetShare } = this.#settings;
    const temperature = Math.exp(this.#logTemperature.parameters[0]);
    this.#draw(memory);

    // 1. The target is the rewards that followed, and then the soft value of where they led.
    actor.forward(laterStates);
    const laterCosts = this.#worseOfTwins("target", laterStates);
    for (let state = 0; state < states.size; state++) {
      const cost = laterStates.expected(state, actor.chances, laterCosts);
      const surprise = laterStates.expected(state, actor.chances, actor.surprises);
      this.#targets[state] -= this.#discounts[state] * (cost + temperature * surprise);
    }

    // 2. Both critics move towards it.
    const costs = this.#worseOfTwins("critic", states);
    let criticLoss = 0;
    for (const { critic, optimiser } of this.#twins) {
      criticLoss += critic.backward(states, this.#taken, this.#targets) / 2;
      optimiser.step(learningRate * cooling);
    }

    // 3. The actor moves towards what the critics prefer, as far as the temperature lets it.
    actor.forward(states);
    const actorLoss = actor.backward(states, costs, temperature);
    this.#actorOptimiser.step(learningRate * cooling);

    // 4. The temperature falls while the entropy is above its aim, and rises while it is below.
    const entropy = actor.entropy(states);
    this.#tuneTemperature(entropy, criticLoss, cooling);

    // 5. The targets trail the critics.
    if (++this.#updates % targetEvery === 0) {
      for (const { critic, target } of this.#twins) {
        approach(target.network.parameters, critic.network.parameters, targetShare);
      }
    }
    return { actorLoss, criticLoss, entropy, temperature };
  }

  #draw(memory: Memory): void {
    const { batchSize, returnSteps } = this.#settings;
    this.#unit[0] ||= memory.usualReturn();
    this.#states.clear();
    this.#laterStates.clear();
    for (let state = 0; state < batchSize; state++) {
      const step = memory.first + this.#random.below(memory.end - memory.first - returnSteps);
      const { reward, discount, next } = memory.stretch(step, returnSteps);
      this.#taken[state] = memory.recall(step, this.#states);
      memory.recall(next, this.#laterStates);
      this.#targets[state] = reward / this.#unit[0];
      this.#discounts[state] = discount;
    }
  }

  /** Each action's cost: the negative of the lower of its two values. */
  #worseOfTwins(role: "critic" | "target", batch: Batch): Float32Array {
    const [one, other] = this.#twins.map((twin) => twin[role].forward(batch));
    for (let at = 0; at < batch.starts[batch.size]; at++) {
      this.#costs[at] = -Math.min(one[at], other[at]);
    }
    return this.#costs;
  }

  #tuneTemperature(entropy: number, criticLoss: number, cooling: number): void {
    const [first, last] = this.#settings.entropyShares;
    const { parameters, gradient } = this.#logTemperature;
    gradient[0] = entropy - (last + (first - last) * cooling) * this.#states.priorEntropy();
    this.#temperatureOptimiser.step(this.#settings.temperatureRate);
    this.#squaredError += ERROR_WEIGHT * (2 * criticLoss - this.#squaredError);
    const least = this.#settings.leastTemperature * Math.sqrt(this.#squaredError);
    parameters[0] = Math.max(Math.log(least + COLDEST), Math.min(parameters[0], Math.log(HOTTEST)));
  }
}

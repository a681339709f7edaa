import type { Random } from "../../core/random.ts";
import type { Workspace } from "../compute/workspace.ts";
import type { Network } from "../network/network.ts";
import { softmax } from "../softmax.ts";
import { Batch } from "./batch.ts";
import { Scorer } from "./scorer.ts";
import { isAllowed, type Observation } from "./task.ts";

/** A policy: each action's probability is its prior weight, scaled by what the network says. */
export class Actor {
  /** By action, as of the last `forward`. */
  readonly chances: Float32Array;
  /** By action: the log of its probability over its prior weight. */
  readonly surprises: Float32Array;
  readonly #scorer: Scorer;
  readonly #single: Batch;

  constructor(workspace: Workspace, like: Batch, hidden: readonly number[]) {
    this.#scorer = new Scorer(workspace, like, hidden);
    this.#single = new Batch(workspace, like.shape, 1);
    this.chances = like.byAction();
    this.surprises = like.byAction();
  }

  get network(): Network {
    return this.#scorer.network;
  }

  forward(batch: Batch): void {
    const { starts, prior } = batch;
    const { byAction } = this.#scorer;
    this.#scorer.forward(batch);
    for (let state = 0; state < batch.size; state++) {
      const [from, to] = [starts[state], starts[state + 1]];
      for (let at = from; at < to; at++) this.chances[at] = byAction[at] + prior[at];
      const normaliser = softmax(this.chances, from, to);
      for (let at = from; at < to; at++) this.surprises[at] = byAction[at] - normaliser;
    }
  }

  /**
   * Fills the network's gradient for the mean over states of the expected cost, where each action
   * costs `costs` plus `temperature` times its surprise. Returns that mean.
   */
  backward(batch: Batch, costs: Float32Array, temperature: number): number {
    const { chances, surprises } = this;
    const { actionSlopes } = this.#scorer;
    let loss = 0;
    for (let state = 0; state < batch.size; state++) {
      const mean =
        batch.expected(state, chances, costs) +
        temperature * batch.expected(state, chances, surprises);
      for (let at = batch.starts[state]; at < batch.starts[state + 1]; at++) {
        const cost = costs[at] + temperature * surprises[at];
        actionSlopes[at] = (chances[at] * (cost - mean)) / batch.size;
      }
      loss += mean / batch.size;
    }
    this.#scorer.backward(batch);
    return loss;
  }

  /** The mean entropy of the last `forward`. */
  entropy(batch: Batch): number {
    let total = 0;
    for (let at = 0; at < batch.starts[batch.size]; at++) {
      total -= this.chances[at] * (this.surprises[at] + batch.prior[at]);
    }
    return total / batch.size;
  }

  /** The most likely action. */
  best(observation: Observation): number {
    const chances = this.#weigh(observation);
    let best = firstAllowed(observation);
    for (let action = best + 1; action < observation.actions; action++) {
      if (chances[action] > chances[best] && isAllowed(observation, action)) best = action;
    }
    return best;
  }

  /** An action drawn by the probabilities, which are left in `chances`. */
  draw(observation: Observation, random: Random): number {
    const chances = this.#weigh(observation);
    let left = random.next();
    let drawn = firstAllowed(observation);
    for (let action = drawn; action < observation.actions && left >= 0; action++) {
      if (isAllowed(observation, action)) drawn = action;
      left -= chances[action];
    }
    return drawn;
  }

  #weigh(observation: Observation): Float32Array {
    this.#single.clear();
    this.#single.add(observation, observation.actions);
    this.forward(this.#single);
    return this.chances;
  }
}

/** A mask holds whatever the weights are, even if they overflow. */
function firstAllowed(observation: Observation): number {
  let action = 0;
  while (!isAllowed(observation, action) && action < observation.actions - 1) action++;
  return action;
}

import type { Workspace } from "../compute/workspace.ts";
import type { Network } from "../network/network.ts";
import type { Batch } from "./batch.ts";
import { Scorer } from "./scorer.ts";

/**
 * Each action's value, as the state's value plus the action's advantage. Advantages are centred on
 * the probabilities with which the agent acted. Without that, an action that is only on offer when
 * things are bad would take the blame for them.
 */
export class Critic {
  /** By action, as of the last `forward`. */
  readonly values: Float32Array;
  readonly #scorer: Scorer;

  constructor(workspace: Workspace, like: Batch, hidden: readonly number[]) {
    this.#scorer = new Scorer(workspace, like, hidden);
    this.values = like.byAction();
  }

  get network(): Network {
    return this.#scorer.network;
  }

  forward(batch: Batch): Float32Array {
    const { byAction, byState } = this.#scorer;
    this.#scorer.forward(batch);
    for (let state = 0; state < batch.size; state++) {
      const base = byState[state] - batch.expected(state, batch.behaviour, byAction);
      for (let at = batch.starts[state]; at < batch.starts[state + 1]; at++) {
        this.values[at] = base + byAction[at];
      }
    }
    return this.values;
  }

  /** Fills the network's gradient for half the mean squared error at the actions taken. */
  backward(batch: Batch, taken: Int32Array, targets: Float32Array): number {
    const { actionSlopes, stateSlopes } = this.#scorer;
    let loss = 0;
    for (let state = 0; state < batch.size; state++) {
      const error = this.values[taken[state]] - targets[state];
      const slope = error / batch.size;
      stateSlopes[state] = slope;
      for (let at = batch.starts[state]; at < batch.starts[state + 1]; at++) {
        actionSlopes[at] = slope * (Number(at === taken[state]) - batch.behaviour[at]);
      }
      loss += (slope * error) / 2;
    }
    this.#scorer.backward(batch);
    return loss;
  }
}

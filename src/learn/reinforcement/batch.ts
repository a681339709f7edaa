import { allocateMatrix, type Matrix } from "../compute/matrices.ts";
import type { Workspace } from "../compute/workspace.ts";
import { type Observation, rowsOf, type Shape } from "./task.ts";

/** Several states, packed for a network. Arrays "by action" hold state after state's actions. */
export class Batch {
  readonly shape: Shape;
  readonly capacity: number;
  size: number = 0;
  rows: number = 0;
  readonly inputs: Matrix;
  /** Where each state's actions begin, and after the last state, how many there are. */
  readonly starts: Int32Array;
  /** By action. */
  readonly prior: Float32Array;
  /** By action: the probabilities with which the agent chose when it was in that state. */
  readonly behaviour: Float32Array;

  constructor(workspace: Workspace, shape: Shape, capacity: number) {
    this.shape = shape;
    this.capacity = capacity;
    this.inputs = allocateMatrix(workspace, this.mostRows, shape.width);
    this.starts = new Int32Array(capacity + 1);
    this.prior = this.byAction();
    this.behaviour = this.byAction();
  }

  get mostRows(): number {
    return this.capacity * rowsOf(this.shape, this.shape.mostActions);
  }

  /** A new array with room for every action. */
  byAction(): Float32Array {
    return new Float32Array(this.capacity * this.shape.mostActions);
  }

  clear(): void {
    this.size = this.rows = 0;
  }

  /** Adds the state in one slot of arrays that hold many, and returns where its actions begin. */
  add(
    { features, prior }: Omit<Observation, "actions">,
    actions: number,
    slot: number = 0,
  ): number {
    const { shape } = this;
    const { values } = this.inputs;
    const rows = rowsOf(shape, actions);
    const from = slot * rowsOf(shape, shape.mostActions) * shape.width;
    const to = this.rows * shape.width;
    for (let at = 0; at < rows * shape.width; at++) values[to + at] = features[from + at];
    this.rows += rows;

    const start = this.starts[this.size++];
    for (let action = 0; action < actions; action++) {
      this.prior[start + action] = prior[slot * shape.mostActions + action];
    }
    this.starts[this.size] = start + actions;
    return start;
  }

  /** The mean entropy of choosing by the prior alone. */
  priorEntropy(): number {
    let entropy = 0;
    for (let state = 0; state < this.size; state++) {
      let [total, weighted] = [0, 0];
      for (let at = this.starts[state]; at < this.starts[state + 1]; at++) {
        const weight = Math.exp(this.prior[at]);
        total += weight;
        weighted += weight * this.prior[at];
      }
      entropy += Math.log(total) - weighted / total;
    }
    return entropy / this.size;
  }

  /** The mean of one state's values, weighted by its probabilities. */
  expected(state: number, chances: Float32Array, values: Float32Array): number {
    let total = 0;
    for (let at = this.starts[state]; at < this.starts[state + 1]; at++) {
      total += chances[at] * values[at];
    }
    return total;
  }
}

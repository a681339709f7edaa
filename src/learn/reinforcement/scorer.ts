import type { Workspace } from "../compute/workspace.ts";
import { Network } from "../network/network.ts";
import type { Batch } from "./batch.ts";
import type { Shape } from "./task.ts";

/** The last output of a state's first row stands for the state as a whole. */
export function layerSizes(shape: Shape, hidden: readonly number[]): number[] {
  return [shape.width, ...hidden, (shape.hasRowPerAction ? 1 : shape.mostActions) + 1];
}

/** A network that gives a number for each action of a batch, and one for each state. */
export class Scorer {
  readonly network: Network;
  readonly byAction: Float32Array;
  readonly byState: Float32Array;
  /** The loss's slope at each of those, which the caller fills before `backward`. */
  readonly actionSlopes: Float32Array;
  readonly stateSlopes: Float32Array;

  /** It serves any batch that is no larger than `like`. */
  constructor(workspace: Workspace, like: Batch, hidden: readonly number[]) {
    this.network = new Network(workspace, layerSizes(like.shape, hidden), like.mostRows);
    this.byAction = like.byAction();
    this.actionSlopes = like.byAction();
    this.byState = new Float32Array(like.capacity);
    this.stateSlopes = new Float32Array(like.capacity);
  }

  forward(batch: Batch): void {
    const { values, columns } = this.network.forward(batch.inputs, batch.rows);
    const { starts, shape } = batch;
    const stride = shape.hasRowPerAction ? columns : 1;
    for (let state = 0; state < batch.size; state++) {
      let output = (shape.hasRowPerAction ? starts[state] : state) * columns;
      this.byState[state] = values[output + columns - 1];
      for (let at = starts[state]; at < starts[state + 1]; at++, output += stride) {
        this.byAction[at] = values[output];
      }
    }
  }

  backward(batch: Batch): void {
    const { values, columns } = this.network.slopes;
    const { starts, shape } = batch;
    const stride = shape.hasRowPerAction ? columns : 1;
    values.fill(0, 0, batch.rows * columns);
    for (let state = 0; state < batch.size; state++) {
      let output = (shape.hasRowPerAction ? starts[state] : state) * columns;
      values[output + columns - 1] = this.stateSlopes[state];
      for (let at = starts[state]; at < starts[state + 1]; at++, output += stride) {
        values[output] = this.actionSlopes[at];
      }
    }
    this.network.backward(batch.inputs, batch.rows);
  }
}

import type { Random } from "../../core/random.ts";
import {
  allocateMatrix,
  type Matrix,
  multiply,
  multiplyTransposed,
  padded,
} from "../compute/matrices.ts";
import type { Workspace } from "../compute/workspace.ts";

interface Layer {
  readonly weights: Matrix;
  readonly bias: Float32Array;
  readonly weightGradient: Matrix;
  readonly biasGradient: Float32Array;
  readonly transposed: Matrix;
  readonly outputs: Matrix;
  /** The loss's slope at each output. */
  readonly slopes: Matrix;
}

/** How many numbers a network of these sizes has, with each size padded to whole tiles. */
export function countParameters(sizes: readonly number[]): number {
  return sizes
    .slice(1)
    .reduce((count, size, at) => count + (padded(sizes[at]) + 1) * padded(size), 0);
}

/** Dense layers with rectifiers between them, applied to many rows at once. */
export class Network {
  /** Layer after layer: its weights, input after input, and then its bias. */
  readonly parameters: Float32Array;
  /** In the same order, as of the last `backward`. */
  readonly gradient: Float32Array;
  readonly #workspace: Workspace;
  readonly #layers: Layer[];

  /** `sizes` runs from the inputs to the outputs. */
  constructor(workspace: Workspace, sizes: readonly number[], mostRows: number) {
    this.#workspace = workspace;
    this.parameters = workspace.allocate(Float32Array, countParameters(sizes));
    this.gradient = workspace.allocate(Float32Array, this.parameters.length);
    this.#layers = sizes.slice(1).map((size, layer) => {
      const [inputs, columns] = [padded(sizes[layer]), padded(size)];
      const start = countParameters(sizes.slice(0, layer + 1));
      const end = start + inputs * columns;
      return {
        weights: { values: this.parameters.subarray(start, end), columns },
        bias: this.parameters.subarray(end, end + columns),
        weightGradient: { values: this.gradient.subarray(start, end), columns },
        biasGradient: this.gradient.subarray(end, end + columns),
        transposed: allocateMatrix(workspace, columns, inputs),
        outputs: allocateMatrix(workspace, mostRows, columns),
        slopes: allocateMatrix(workspace, mostRows, columns),
      };
    });
  }

  /** Where the caller puts the loss's slope at each output, before `backward`. */
  get slopes(): Matrix {
    return this.#layers[this.#layers.length - 1].slopes;
  }

  /**
   * Draws every weight with the given deviation. Without one, hidden layers get He's and the last
   * starts at zero, so that a new network has no opinion.
   */
  randomise(random: Random, deviation?: number): void {
    for (const layer of this.#layers) {
      const { values, columns } = layer.weights;
      const isLast = layer.slopes === this.slopes;
      const spread = deviation ?? (isLast ? 0 : Math.sqrt((2 * columns) / values.length));
      for (let at = 0; at < values.length; at++) values[at] = spread * random.normal();
    }
  }

  forward(inputs: Matrix, rows: number): Matrix {
    let values = inputs;
    for (const { weights, bias, outputs, slopes } of this.#layers) {
      const floor = slopes === this.slopes ? -Infinity : 0;
      multiply(this.#workspace, [values, weights, outputs], rows, bias, floor);
      values = outputs;
    }
    return values;
  }

  /** Fills `gradient` from `slopes`, for the rows of the last `forward`. */
  backward(inputs: Matrix, rows: number): void {
    const workspace = this.#workspace;
    for (let index = this.#layers.length - 1; index >= 0; index--) {
      const layer = this.#layers[index];
      const { slopes } = layer;
      const below = index > 0 ? this.#layers[index - 1] : undefined;
      workspace.kernels.slopesToBias(
        slopes.values.byteOffset,
        slopes === this.slopes ? 0 : layer.outputs.values.byteOffset,
        rows,
        slopes.columns,
        layer.biasGradient.byteOffset,
      );
      multiplyTransposed(workspace, [below?.outputs ?? inputs, slopes, layer.weightGradient], rows);
      if (below) multiply(workspace, [slopes, transpose(layer), below.slopes], rows);
    }
  }
}

/** Moves every parameter a share of the way to another network's. */
export function approach(parameters: Float32Array, goal: Float32Array, share: number): void {
  for (let at = 0; at < goal.length; at++) parameters[at] += share * (goal[at] - parameters[at]);
}

function transpose({ weights, transposed }: Layer): Matrix {
  const [{ values: from, columns }, { values: to, columns: rows }] = [weights, transposed];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      to[column * rows + row] = from[row * columns + column];
    }
  }
  return transposed;
}

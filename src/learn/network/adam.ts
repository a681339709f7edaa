const MEAN_DECAY = 0.9;
const SQUARE_DECAY = 0.999;
const EPSILON = 1e-8;

export interface Trainable {
  readonly parameters: Float32Array;
  readonly gradient: Float32Array;
}

/** Kingma and Ba's optimiser. */
export class Adam {
  /** All that must be saved to go on from here: the parameters, both moments, and the count. */
  readonly state: readonly Float32Array[];
  readonly #gradient: Float32Array;

  constructor({ parameters, gradient }: Trainable) {
    const moment = (): Float32Array => new Float32Array(parameters.length);
    this.state = [parameters, moment(), moment(), new Float32Array(1)];
    this.#gradient = gradient;
  }

  step(learningRate: number): void {
    const [parameters, means, squares, count] = this.state;
    const gradient = this.#gradient;
    const steps = ++count[0];
    const rate = learningRate / (1 - MEAN_DECAY ** steps);
    const unbias = 1 / (1 - SQUARE_DECAY ** steps);
    for (let at = 0; at < parameters.length; at++) {
      const slope = gradient[at];
      const mean = MEAN_DECAY * means[at] + (1 - MEAN_DECAY) * slope;
      const square = SQUARE_DECAY * squares[at] + (1 - SQUARE_DECAY) * slope * slope;
      means[at] = mean;
      squares[at] = square;
      parameters[at] -= (rate * mean) / (Math.sqrt(square * unbias) + EPSILON);
    }
  }
}

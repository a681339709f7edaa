const MOST_ROWS_PER_BLOCK = 4096;

/** Hands out rows of features from large blocks, since a buffer for each would cost far more. */
export class RowSupply {
  readonly #width: number;
  #block = new Float32Array(0);
  #used = 0;

  constructor(width: number) {
    this.#width = width;
  }

  next(): Float32Array {
    const width = this.#width;
    if (this.#used === this.#block.length) {
      const length = Math.min(2 * this.#block.length + 16 * width, MOST_ROWS_PER_BLOCK * width);
      this.#block = new Float32Array(length);
      this.#used = 0;
    }
    this.#used += width;
    return this.#block.subarray(this.#used - width, this.#used);
  }
}

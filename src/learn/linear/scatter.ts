import { allocateMatrix, type Matrix, multiplyTransposed } from "../compute/matrices.ts";
import type { Workspace } from "../compute/workspace.ts";

/** Few enough that 32-bit sums over a block stay accurate, and that it fits in the cache. */
const BLOCK_ROWS = 256;

/** The weighted sum of each row times its own transpose. */
export class Scatter {
  readonly #workspace: Workspace;
  readonly #size: number;
  readonly #matrices: [rows: Matrix, weighted: Matrix, product: Matrix];
  readonly #sums: Float64Array[];
  #held = 0;

  constructor(workspace: Workspace, size: number) {
    this.#workspace = workspace;
    this.#size = size;
    const allocate = (rows: number): Matrix => allocateMatrix(workspace, rows, size);
    this.#matrices = [allocate(BLOCK_ROWS), allocate(BLOCK_ROWS), allocate(size)];
    this.#sums = Array.from({ length: size }, () => new Float64Array(size));
  }

  add(row: Float64Array, weight: number): void {
    const [{ values, columns }, { values: weighted }] = this.#matrices;
    const start = this.#held * columns;
    for (let index = 0; index < this.#size; index++) {
      values[start + index] = row[index];
      weighted[start + index] = weight * row[index];
    }
    if (++this.#held === BLOCK_ROWS) this.#addBlock();
  }

  /** The sum so far, after which it starts again from zero. */
  take(): number[][] {
    this.#addBlock();
    const sums = this.#sums;
    const whole = sums.map((line, row) =>
      Array.from(line, (value, column) => (column < row ? sums[column][row] : value)),
    );
    for (const line of sums) line.fill(0);
    return whole;
  }

  #addBlock(): void {
    multiplyTransposed(this.#workspace, this.#matrices, this.#held, true);
    const { values, columns } = this.#matrices[2];
    this.#sums.forEach((line, row) => {
      for (let column = row; column < line.length; column++) {
        line[column] += values[row * columns + column];
      }
    });
    this.#held = 0;
  }
}

import type { Random } from "../../core/random.ts";
import type { Workspace } from "../compute/workspace.ts";
import type { Training } from "../estimator.ts";

/** Bin 0 holds the missing values, so a byte has room for 255 others. */
export const MOST_BINS = 255;
const EDGES_PER_COLUMN = 256;
const SAMPLED_ROWS_PER_BIN = 80;
const BLOCK_ROWS = 16_384;
const TASK_ROWS = 256;

/** A dataset's features, each reduced to a byte that keeps their order. */
export class Bins {
  /** For each column, counting the bin of the missing. */
  readonly counts: Uint32Array;
  readonly #bins: Uint8Array;
  readonly #edges: Float32Array;
  readonly #rows: number;

  constructor(workspace: Workspace, data: Training, mostBins: number, random: Random) {
    const { rows, columns, features } = data;
    this.#rows = rows;
    this.counts = workspace.allocate(Uint32Array, columns);
    this.#bins = workspace.allocate(Uint8Array, rows * columns);
    this.#edges = workspace.allocate(Float32Array, columns * EDGES_PER_COLUMN).fill(Infinity);

    const binCount = Math.min(mostBins, MOST_BINS);
    sampleColumns(data, SAMPLED_ROWS_PER_BIN * binCount, random).forEach((values, column) => {
      const edges = chooseEdges(values, binCount);
      this.#edges.set(edges, column * EDGES_PER_COLUMN);
      this.counts[column] = edges.length + 2;
    });

    const block = workspace.allocate(Float32Array, Math.min(rows, BLOCK_ROWS) * columns);
    for (let first = 0; first < rows; first += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, rows - first);
      block.set(features.subarray(first * columns, (first + count) * columns));
      workspace.runTasks("binRows", Math.ceil(count / TASK_ROWS), [
        ...[TASK_ROWS, block.byteOffset, count, columns],
        ...[this.#edges.byteOffset, this.address(0) + first, rows],
      ]);
    }
  }

  address(column: number): number {
    return this.#bins.byteOffset + column * this.#rows;
  }

  /** The largest value that falls in a bin. */
  upperEdge(column: number, bin: number): number {
    return this.#edges[column * EDGES_PER_COLUMN + bin - 1];
  }
}

/** Each column's known values in order, from one row in each stretch of the dataset. */
function sampleColumns(
  { rows, columns, features }: Training,
  mostRows: number,
  random: Random,
): Float32Array[] {
  const count = Math.min(rows, mostRows);
  const samples = Array.from({ length: columns }, () => new Float32Array(count));
  const known = new Uint32Array(columns);
  for (let index = 0; index < count; index++) {
    const row = Math.floor(((index + random.next()) * rows) / count);
    for (let column = 0; column < columns; column++) {
      const value = features[row * columns + column];
      if (!Number.isNaN(value)) samples[column][known[column]++] = value;
    }
  }
  return samples.map((values, column) => values.subarray(0, known[column]).sort());
}

/** Edges that give each common value a bin of its own, and share the other bins out evenly. */
function chooseEdges(sorted: Float32Array, mostBins: number): number[] {
  const ends: number[] = [];
  for (let index = 1; index <= sorted.length; index++) {
    if (sorted[index] !== sorted[index - 1]) ends.push(index);
  }
  const commonRows = ends.length <= mostBins ? 1 : sorted.length / mostBins;
  const rowsOf = (value: number): number => ends[value] - (value > 0 ? ends[value - 1] : 0);
  let rareRows = sorted.length;
  let rareBins = mostBins;
  for (let value = 0; value < ends.length; value++) {
    if (rowsOf(value) < commonRows) continue;
    rareRows -= rowsOf(value);
    rareBins--;
  }

  const edges: number[] = [];
  let heldRows = 0;
  for (let value = 0; value < ends.length - 1 && edges.length < mostBins - 1; value++) {
    if (rowsOf(value) < commonRows) {
      heldRows += rowsOf(value);
      if (heldRows * rareBins < rareRows && rowsOf(value + 1) < commonRows) continue;
      rareRows -= heldRows;
      rareBins--;
      heldRows = 0;
    }
    const [below, above] = [sorted[ends[value] - 1], sorted[ends[value]]];
    const middle = Math.fround(below / 2 + above / 2);
    edges.push(middle < above ? middle : below);
  }
  return edges;
}

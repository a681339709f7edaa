import type { Dataset } from "./estimator.ts";

const LEAF_ROWS = 16;
/** In many dimensions a tree rules little out, and a full search from each row would take hours. */
const MOST_ROWS_TRIED = 4096;

/** A leaf holds the rows from one place in the tree's order to another. */
type Cell =
  | { readonly from: number; readonly to: number }
  | { readonly column: number; readonly cut: number; readonly low: Cell; readonly high: Cell };

function squaredDistance(point: Float32Array, points: Float32Array, first: number): number {
  let total = 0;
  for (let column = 0; column < point.length; column++) {
    const gap = point[column] - points[first + column];
    total += gap * gap;
  }
  return total;
}

/** A k-d tree over some rows of a dataset without gaps. */
export class Neighbours {
  readonly #data: Dataset;
  readonly #rows: Uint32Array;
  /** The features of `#rows`, so that a leaf's lie together. */
  readonly #points: Float32Array;
  readonly #root: Cell;

  constructor(data: Dataset, rows: readonly number[]) {
    this.#data = data;
    this.#rows = Uint32Array.from(rows);
    this.#root = this.#divide(0, rows.length);
    this.#points = new Float32Array(rows.length * data.columns);
    for (const [place, row] of this.#rows.entries()) {
      this.#points.set(this.#pointOf(row), place * data.columns);
    }
  }

  /** The other rows nearest to one, the nearest first. A long search gives the best that it met. */
  nearest(row: number, count: number): number[] {
    const [rows, points, point] = [this.#rows, this.#points, this.#pointOf(row)];
    const found: { row: number; distance: number }[] = [];
    let [reach, tried] = [Infinity, 0];
    const search = (cell: Cell): void => {
      if ("cut" in cell) {
        const gap = point[cell.column] - cell.cut;
        search(gap < 0 ? cell.low : cell.high);
        if (gap * gap < reach && tried < MOST_ROWS_TRIED) search(gap < 0 ? cell.high : cell.low);
        return;
      }
      tried += cell.to - cell.from;
      for (let at = cell.from; at < cell.to; at++) {
        const distance = squaredDistance(point, points, at * point.length);
        if (distance >= reach || rows[at] === row) continue;
        const place = found.findLastIndex((near) => near.distance <= distance) + 1;
        found.splice(place, 0, { row: rows[at], distance });
        if (found.length > count) found.pop();
        if (found.length === count) reach = found[count - 1].distance;
      }
    };
    search(this.#root);
    return found.map((near) => near.row);
  }

  #pointOf(row: number): Float32Array {
    const { columns, features } = this.#data;
    return features.subarray(row * columns, (row + 1) * columns);
  }

  #divide(from: number, to: number): Cell {
    if (to - from <= LEAF_ROWS) return { from, to };
    const { columns, features } = this.#data;
    const rows = this.#rows.subarray(from, to);
    const column = this.#widestColumn(rows);
    rows.sort(
      (one, other) => features[one * columns + column] - features[other * columns + column],
    );
    const middle = (from + to) >> 1;
    const cut = features[this.#rows[middle] * columns + column];
    return { column, cut, low: this.#divide(from, middle), high: this.#divide(middle, to) };
  }

  /** By variance, so that one outlier does not claim every cut. */
  #widestColumn(rows: Uint32Array): number {
    const { columns, features } = this.#data;
    const spreads = Array.from({ length: columns }, (_, column) => {
      let [total, squares] = [0, 0];
      for (const row of rows) {
        total += features[row * columns + column];
        squares += features[row * columns + column] ** 2;
      }
      return squares - total ** 2 / rows.length;
    });
    return spreads.indexOf(Math.max(...spreads));
  }
}

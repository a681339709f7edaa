import type { Dataset } from "./estimator.ts";

const LEAF_ROWS = 16;

type Cell =
  | { readonly rows: Uint32Array }
  | { readonly column: number; readonly cut: number; readonly low: Cell; readonly high: Cell };

/** A k-d tree over some rows of a dataset without gaps. */
export class Neighbours {
  readonly #data: Dataset;
  readonly #root: Cell;

  constructor(data: Dataset, rows: readonly number[]) {
    this.#data = data;
    this.#root = this.#divide(Uint32Array.from(rows));
  }

  /** The other rows nearest to one, the nearest first. */
  nearest(row: number, count: number): number[] {
    const { columns, features } = this.#data;
    const found: { row: number; distance: number }[] = [];
    let reach = Infinity;
    const search = (cell: Cell): void => {
      if ("cut" in cell) {
        const gap = features[row * columns + cell.column] - cell.cut;
        search(gap < 0 ? cell.low : cell.high);
        if (gap * gap < reach) search(gap < 0 ? cell.high : cell.low);
        return;
      }
      for (const other of cell.rows) {
        let distance = 0;
        for (let column = 0; column < columns && distance < reach; column++) {
          distance += (features[row * columns + column] - features[other * columns + column]) ** 2;
        }
        if (other === row || distance >= reach) continue;
        const place = found.findLastIndex((near) => near.distance <= distance) + 1;
        found.splice(place, 0, { row: other, distance });
        if (found.length > count) found.pop();
        if (found.length === count) reach = found[count - 1].distance;
      }
    };
    search(this.#root);
    return found.map((near) => near.row);
  }

  #divide(rows: Uint32Array): Cell {
    if (rows.length <= LEAF_ROWS) return { rows };
    const { columns, features } = this.#data;
    const column = this.#widestColumn(rows);
    rows.sort(
      (one, other) => features[one * columns + column] - features[other * columns + column],
    );
    const middle = rows.length >> 1;
    const cut = features[rows[middle] * columns + column];
    const [low, high] = [rows.subarray(0, middle), rows.subarray(middle)];
    return { column, cut, low: this.#divide(low), high: this.#divide(high) };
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

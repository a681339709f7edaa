/** Many trees, node after node. A node's right child follows its left. */
export interface Trees {
  readonly roots: Int32Array;
  /** For each node: twice its column, plus one if the missing go right; then its left child. */
  readonly links: Int32Array;
  /** The largest value that goes left; in a leaf, what the leaf says. */
  readonly values: Float32Array;
}

const LEAF = -1;

/** The value of the leaf that a row reaches. */
export function leafValue(
  { roots, links, values }: Trees,
  tree: number,
  row: Float32Array,
): number {
  let node = roots[tree];
  for (let test = links[2 * node]; test !== LEAF; test = links[2 * node]) {
    const value = row[test >> 1];
    node = links[2 * node + 1] + (Number.isNaN(value) ? test & 1 : +(value > values[node]));
  }
  return values[node];
}

export class TreesBuilder {
  readonly #roots: number[] = [];
  #links = new Int32Array(2048);
  #values = new Float32Array(1024);
  #nodes = 0;

  /** Starts a tree as a single leaf. */
  plant(): number {
    const root = this.#addLeaves(1);
    this.#roots.push(root);
    return root;
  }

  /** Gives a leaf two leaves of its own, and returns the left one. */
  split(node: number, column: number, threshold: number, missingGoRight: boolean): number {
    const left = this.#addLeaves(2);
    this.#links[2 * node] = 2 * column + Number(missingGoRight);
    this.#links[2 * node + 1] = left;
    this.#values[node] = threshold;
    return left;
  }

  setLeaf(node: number, value: number): void {
    this.#values[node] = value;
  }

  finish(): Trees {
    return {
      roots: Int32Array.from(this.#roots),
      links: this.#links.slice(0, 2 * this.#nodes),
      values: this.#values.slice(0, this.#nodes),
    };
  }

  #addLeaves(count: number): number {
    if (this.#nodes + count > this.#values.length) {
      const [links, values] = [this.#links, this.#values];
      this.#links = new Int32Array(2 * links.length);
      this.#values = new Float32Array(2 * values.length);
      this.#links.set(links);
      this.#values.set(values);
    }
    const first = this.#nodes;
    while (this.#nodes < first + count) this.#links[2 * this.#nodes++] = LEAF;
    return first;
  }
}

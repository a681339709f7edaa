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

/** The child that a row goes to, or a leaf itself. It has no branch that could be mispredicted. */
function descend(links: Int32Array, values: Float32Array, row: Float32Array, node: number): number {
  const test = links[2 * node];
  const unlessLeaf = ~(test >> 31);
  const value = row[(test >> 1) & unlessLeaf];
  const side = +(value > values[node]) | (+Number.isNaN(value) & test);
  return (node + ((links[2 * node + 1] + side - node) & unlessLeaf)) | 0;
}

/**
 * The sum of `leafValue` over every `stride`th tree from `first`. Four trees are walked abreast,
 * since each step of one has to wait for the last.
 */
export function sumOfLeaves(
  trees: Trees,
  first: number,
  stride: number,
  row: Float32Array,
): number {
  const { roots, links, values } = trees;
  let total = 0;
  let tree = first;
  for (; tree + 3 * stride < roots.length; tree += 4 * stride) {
    let a = roots[tree];
    let b = roots[tree + stride];
    let c = roots[tree + 2 * stride];
    let d = roots[tree + 3 * stride];
    while ((links[2 * a] & links[2 * b] & links[2 * c] & links[2 * d]) !== LEAF) {
      a = descend(links, values, row, a);
      b = descend(links, values, row, b);
      c = descend(links, values, row, c);
      d = descend(links, values, row, d);
    }
    total += values[a] + values[b] + values[c] + values[d];
  }
  for (; tree < roots.length; tree += stride) total += leafValue(trees, tree, row);
  return total;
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

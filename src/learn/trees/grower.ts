import type { Random } from "../../core/random.ts";
import type { Workspace } from "../compute/workspace.ts";
import type { Bins } from "./bins.ts";
import type { TreesBuilder } from "./trees.ts";

// These follow the layouts in ../assembly/splits.ts.
const HISTOGRAM_BYTES = 4160;
const TASK_FEATURES = 4;
const SPLIT_FIELDS = 8;

/** A leaf with less curvature than this is too sure of itself to be worth a step. */
const LEAF_CURVATURE = 1e-3;
/** Rounding alone can show a gain of this share of the parent's score. */
const LEAST_GAIN = 1e-9;

export interface GrowerSettings {
  /** The most leaves in a tree. */
  readonly leaves: number;
  /** The fewest rows in a leaf. */
  readonly leafRows: number;
  /** The share of the columns that each tree may use. */
  readonly featureShare: number;
  /** The penalty on leaf values, in units of weight. */
  readonly l2: number;
  /** Try one random threshold for each column, in place of all. */
  readonly randomThresholds: boolean;
}

interface Split {
  gain: number;
  column: number;
  /** The bins from first to last go left. */
  firstBin: number;
  lastBin: number;
  hasMissing: boolean;
  leftGradient: number;
  leftCurvature: number;
}

export interface Leaf {
  readonly node: number;
  readonly rows: Uint32Array;
  gradient: number;
  curvature: number;
  /** The address of its histograms. */
  histograms: number;
  split?: Split;
}

/** Grows trees on gradient pairs, always splitting the leaf that gains most. */
export class Grower {
  /** Each row's gradient and curvature, which the caller fills before each tree. */
  readonly pairs: BigInt64Array;
  readonly #workspace: Workspace;
  readonly #bins: Bins;
  readonly #settings: GrowerSettings;
  readonly #random: Random;
  readonly #unit: number;
  readonly #columns: number[];
  readonly #chosen: number;
  readonly #features: Uint32Array;
  readonly #splits: Float64Array;
  readonly #histograms: number[];
  readonly #rows: Uint32Array;
  readonly #spareRows: Uint32Array;
  readonly #gathered: BigInt64Array;

  /** `unit` is the integer that stands for a weight of one in the pairs. */
  constructor(
    workspace: Workspace,
    bins: Bins,
    { rows, unit, random }: { rows: number; unit: number; random: Random },
    settings: GrowerSettings,
  ) {
    this.#workspace = workspace;
    this.#bins = bins;
    this.#settings = settings;
    this.#random = random;
    this.#unit = unit;
    this.#columns = Array.from(bins.counts.keys());
    this.#chosen = Math.max(1, Math.round(this.#columns.length * settings.featureShare));
    const slots = Math.ceil(this.#chosen / TASK_FEATURES) * TASK_FEATURES;
    this.#features = workspace.allocate(Uint32Array, 2 * slots);
    this.#splits = workspace.allocate(Float64Array, 2 * slots * SPLIT_FIELDS);
    this.#histograms = Array.from(
      { length: settings.leaves },
      () => workspace.allocate(Uint8Array, slots * HISTOGRAM_BYTES).byteOffset,
    );
    this.#rows = workspace.allocate(Uint32Array, rows);
    this.#spareRows = workspace.allocate(Uint32Array, rows);
    this.pairs = workspace.allocate(BigInt64Array, 2 * rows);
    this.#gathered = workspace.allocate(BigInt64Array, rows);
  }

  /** Adds a tree to `trees`. The caller gives the returned leaves their values. */
  grow(trees: TreesBuilder): Leaf[] {
    this.#chooseColumns();
    const rows = this.#rows;
    for (let row = 0; row < rows.length; row++) rows[row] = row;
    const histograms = this.#histograms[0];
    const root: Leaf = { node: trees.plant(), rows, gradient: 0, curvature: 0, histograms };
    this.#findSplits(root, this.pairs, 0);
    [root.gradient, root.curvature] = this.#splits.subarray(6, 8);
    root.split = this.#bestSplit(root, 0);

    const leaves = [root];
    while (leaves.length < this.#settings.leaves) {
      const parent = leaves.reduce((best, leaf) => (gainOf(leaf) > gainOf(best) ? leaf : best));
      if (!parent.split) break;
      const [small, large] = this.#divide(parent, parent.split, trees);
      small.histograms = this.#histograms[leaves.length];
      leaves.splice(leaves.indexOf(parent), 1, small, large);
      const isFull = leaves.length === this.#settings.leaves;
      if (!isFull && large.rows.length >= 2 * this.#settings.leafRows) this.#examine(small, large);
    }
    return leaves;
  }

  /** The value that minimises a leaf's loss, to second order. */
  newtonStep({ gradient, curvature }: Leaf): number {
    const damped = curvature + this.#settings.l2 * this.#unit;
    return -gradient / Math.max(damped, LEAF_CURVATURE * this.#unit);
  }

  #chooseColumns(): void {
    if (this.#chosen < this.#columns.length) this.#random.shuffle(this.#columns);
    for (let slot = 0; slot < this.#features.length / 2; slot++) {
      // A last task that is not full repeats a column.
      const column = this.#columns[Math.min(slot, this.#chosen - 1)];
      this.#features[2 * slot] = this.#bins.address(column);
      this.#features[2 * slot + 1] = this.#bins.counts[column];
    }
  }

  /** The two children, the smaller first. Both still point at the parent's histograms. */
  #divide(parent: Leaf, split: Split, trees: TreesBuilder): [Leaf, Leaf] {
    const { rows, histograms } = parent;
    const { column, firstBin, lastBin, leftGradient, leftCurvature } = split;
    const leftRows = this.#workspace.kernels.partitionRows(
      ...[rows.byteOffset, rows.length, this.#bins.address(column)],
      ...[firstBin, lastBin, this.#spareRows.byteOffset],
    );
    const isLeftSmall = 2 * leftRows <= rows.length;
    // Where training saw no missing value, one is taken to be like most rows.
    const missingGoRight = split.hasMissing ? firstBin > 0 : isLeftSmall;
    const threshold = this.#bins.upperEdge(column, lastBin);
    const node = trees.split(parent.node, column, threshold, missingGoRight);
    const left: Leaf = {
      node,
      rows: rows.subarray(0, leftRows),
      gradient: leftGradient,
      curvature: leftCurvature,
      histograms,
    };
    const right: Leaf = {
      node: node + 1,
      rows: rows.subarray(leftRows),
      gradient: parent.gradient - leftGradient,
      curvature: parent.curvature - leftCurvature,
      histograms,
    };
    return isLeftSmall ? [left, right] : [right, left];
  }

  /** Only the smaller child's rows are read: the larger one's histograms are what remains. */
  #examine(small: Leaf, large: Leaf): void {
    const { rows } = small;
    const [pairs, gathered] = [this.pairs.byteOffset, this.#gathered.byteOffset];
    this.#workspace.kernels.gatherPairs(rows.byteOffset, rows.length, pairs, gathered);
    this.#findSplits(small, this.#gathered, large.histograms);
    small.split = this.#bestSplit(small, 0);
    large.split = this.#bestSplit(large, 1);
  }

  #findSplits({ rows, histograms }: Leaf, pairs: BigInt64Array, parents: number): void {
    const { leafRows, l2, randomThresholds } = this.#settings;
    const seed = randomThresholds ? this.#random.uint32() | 1 : 0;
    this.#workspace.runTasks("findSplits", this.#features.length / 2 / TASK_FEATURES, [
      ...[this.#features.byteOffset, rows.byteOffset, rows.length, pairs.byteOffset],
      ...[histograms, parents, this.#splits.byteOffset, seed],
      ...[leafRows, LEAF_CURVATURE * this.#unit, l2 * this.#unit],
    ]);
  }

  #bestSplit(leaf: Leaf, side: number): Split | undefined {
    const splits = this.#splits;
    const place = (slot: number): number => (2 * slot + side) * SPLIT_FIELDS;
    let best = 0;
    for (let slot = 1; slot < this.#chosen; slot++) {
      if (splits[place(slot)] > splits[place(best)]) best = slot;
    }
    const at = place(best);
    const unsplit = -leaf.gradient * this.newtonStep(leaf);
    if (splits[at] <= unsplit * (1 + LEAST_GAIN)) return undefined;
    return {
      gain: splits[at] - unsplit,
      column: this.#columns[best],
      firstBin: splits[at + 1],
      lastBin: splits[at + 2],
      leftGradient: splits[at + 3],
      leftCurvature: splits[at + 4],
      hasMissing: splits[at + 5] === 1,
    };
  }
}

function gainOf(leaf: Leaf): number {
  return leaf.split?.gain ?? 0;
}

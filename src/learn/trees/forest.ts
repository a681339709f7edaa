import { Random } from "../../core/random.ts";
import { scratchWorkspace, type Workspace } from "../compute/workspace.ts";
import { classWeights, type Estimator, type Fitted, sum, type Training } from "../estimator.ts";
import { Bins, MOST_BINS } from "./bins.ts";
import { leafValue, type Trees, TreesBuilder } from "./trees.ts";

// These follow the layouts in ../assembly/forest.ts.
const MOST_ROWS = 2 ** 24;
const MOST_CLASSES = 256;
const STACK_NUMBERS = 4 * 32;
const LEAF = -1;

/** Trees differ in cost, so each thread has a few to even that out. */
const PLOTS_PER_THREAD = 2;

export interface ForestSettings {
  readonly trees: number;
  /** The fewest rows in a leaf. */
  readonly leafRows: number;
  /** The share of the columns tried at each node; by default the square root of their number. */
  readonly featureShare?: number;
}

export interface ForestModel extends Fitted {
  /** A leaf's value is the number of its ballot. */
  readonly trees: Trees;
  /** Each ballot's share for each class. The first ballots are whole votes, one for each class. */
  readonly ballots: Float32Array;
}

/** Where one tree at a time is grown. */
interface Plot {
  readonly samples: Uint32Array;
  readonly log: Int32Array;
  readonly addresses: number[];
}

function layOutPlot(workspace: Workspace, { rows, columns, classes }: Training): Plot {
  const samples = workspace.allocate(Uint32Array, 2 * rows);
  const log = workspace.allocate(Int32Array, 4 * 2 * rows);
  const order = workspace.allocate(Uint32Array, columns);
  const stack = workspace.allocate(Uint32Array, STACK_NUMBERS);
  const tallies = workspace.allocate(Float64Array, 4 + (256 + 2) * (classes + 1));
  const addresses = [samples, log, order, stack, tallies].map((array) => array.byteOffset);
  return { samples, log, addresses };
}

class Ballots {
  readonly shares: number[] = [];
  readonly #data: Training;
  readonly #tally: Float64Array;

  constructor(data: Training) {
    this.#data = data;
    this.#tally = new Float64Array(data.classes);
    for (let label = 0; label < data.classes; label++) {
      this.shares.push(...this.#tally.map((_, other) => Number(other === label)));
    }
  }

  /** The ballot of a leaf that holds these samples. */
  of(samples: Uint32Array, weights: Float32Array, from: number, to: number): number {
    const tally = this.#tally.fill(0);
    for (let sample = from; sample < to; sample++) {
      tally[samples[2 * sample] >>> 24] += weights[2 * sample + 1];
    }
    // A bootstrap can miss every row that has any weight.
    if (from === to) tally.set(classWeights(this.#data));
    const total = sum(tally);
    if (tally.includes(total)) return tally.indexOf(total);
    for (const weight of tally) this.shares.push(weight / total);
    return this.shares.length / tally.length - 1;
  }
}

function harvest({ samples, log }: Plot, bins: Bins, trees: TreesBuilder, ballots: Ballots): void {
  const weights = new Float32Array(samples.buffer, samples.byteOffset, samples.length);
  const root = trees.plant();
  for (let at = 4; at <= 4 * log[0]; at += 4) {
    const [node, column, first, last] = [root + log[at], log[at + 1], log[at + 2], log[at + 3]];
    if (column === LEAF) trees.setLeaf(node, ballots.of(samples, weights, first, last));
    else trees.split(node, column, bins.upperEdge(column, last), first > 0);
  }
}

/** A random forest. Each tree votes for its leaf's class, and a mixed leaf splits its vote. */
export const forest: Estimator<ForestSettings, ForestModel> = {
  defaults: { trees: 100, leafRows: 1 },
  fit(data, settings) {
    const { rows, columns, classes } = data;
    if (rows > MOST_ROWS || classes > MOST_CLASSES) {
      throw new RangeError(`A forest takes at most ${MOST_ROWS} rows and ${MOST_CLASSES} classes.`);
    }
    const share = settings.featureShare;
    const tried = Math.max(1, Math.floor(share ? share * columns : Math.sqrt(columns)));
    const steps = rows * Math.log2(rows) * tried * settings.trees;
    const workspace = scratchWorkspace(settings.threads, steps);
    const random = new Random(settings.seed);
    const bins = new Bins(workspace, data, MOST_BINS, random);
    const plots = Array.from({ length: PLOTS_PER_THREAD * workspace.threads }, () =>
      layOutPlot(workspace, data),
    );
    const addresses = plots.flatMap((plot) => plot.addresses);
    const table = workspace.allocate(Uint32Array, addresses.length);
    table.set(addresses);
    const shared = [
      ...[random.uint32(), table.byteOffset, bins.address(0)],
      ...[workspace.copyOf(data.targets).byteOffset, workspace.copyOf(data.weights).byteOffset],
      ...[rows, columns, classes, tried, settings.leafRows],
    ];

    const trees = new TreesBuilder();
    const ballots = new Ballots(data);
    for (let first = 0; first < settings.trees; first += plots.length) {
      const used = plots.slice(0, settings.trees - first);
      workspace.runTasks("growForestTree", used.length, [first, ...shared]);
      for (const plot of used) harvest(plot, bins, trees, ballots);
    }
    return { outputs: classes, trees: trees.finish(), ballots: Float32Array.from(ballots.shares) };
  },
  predict({ outputs, trees, ballots }, row, out) {
    out.fill(0, 0, outputs);
    for (let tree = 0; tree < trees.roots.length; tree++) {
      const ballot = leafValue(trees, tree, row) * outputs;
      for (let label = 0; label < outputs; label++) out[label] += ballots[ballot + label];
    }
    for (let label = 0; label < outputs; label++) out[label] /= trees.roots.length;
  },
};

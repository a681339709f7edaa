import { Random } from "../../core/random.ts";
import { scratchWorkspace } from "../compute/workspace.ts";
import { type Estimator, type FitSettings, type Fitted, sum, type Training } from "../estimator.ts";
import { softmax } from "../softmax.ts";
import { Bins, MOST_BINS } from "./bins.ts";
import { Grower, type GrowerSettings } from "./grower.ts";
import { type Loss, logisticLoss, type Progress, pinballLoss, softmaxLoss } from "./losses.ts";
import { sumOfLeaves, type Trees, TreesBuilder } from "./trees.ts";

/** A gradient pair has 24 bits for counting rows, and room for this much weight above them. */
const MOST_ROWS = 2 ** 24 - 1;
const TOTAL_WEIGHT = 2 ** 39;
/** In log odds. For a rare class a full Newton step overshoots so far that the fit diverges. */
const LONGEST_STEP = 10;

export interface BoostedSettings extends GrowerSettings {
  /** Rounds. Beyond two classes, each round grows a tree for every class; likewise quantiles. */
  readonly trees: number;
  readonly learningRate: number;
  readonly bins: number;
}

export interface QuantileSettings extends BoostedSettings {
  /** In ascending order, each between 0 and 1. */
  readonly quantiles: readonly number[];
}

export interface BoostedModel extends Fitted {
  readonly startingScores: readonly number[];
  /** Round after round, a tree for each score. */
  readonly trees: Trees;
}

const DEFAULTS: BoostedSettings = {
  trees: 100,
  learningRate: 0.1,
  leaves: 31,
  leafRows: 20,
  featureShare: 1,
  l2: 0,
  randomThresholds: false,
  bins: MOST_BINS,
};

function boost(data: Training, loss: Loss, settings: BoostedSettings & FitSettings): Trees {
  const { rows, columns } = data;
  if (rows > MOST_ROWS) throw new RangeError(`Boosting takes at most ${MOST_ROWS} rows.`);
  const { startingScores } = loss;
  const steps = rows * columns * settings.featureShare * settings.trees * startingScores.length;
  const workspace = scratchWorkspace(settings.threads, steps);
  const random = new Random(settings.seed);
  const bins = new Bins(workspace, data, settings.bins, random);
  const unit = TOTAL_WEIGHT / sum(data.weights);
  const grower = new Grower(workspace, bins, { rows, unit, random }, settings);
  const progress: Progress = {
    workspace,
    scores: workspace.allocate(Float32Array, rows * startingScores.length),
    targets: workspace.copyOf(data.targets),
    weights: workspace.copyOf(data.weights.map((weight) => weight * unit)),
    pairs: grower.pairs,
  };
  const scores = startingScores.map((start, score) =>
    progress.scores.subarray(score * rows, (score + 1) * rows).fill(start),
  );

  const trees = new TreesBuilder();
  for (let tree = 0; tree < settings.trees * scores.length; tree++) {
    const score = tree % scores.length;
    loss.fillPairs(progress, score);
    for (const leaf of grower.grow(trees)) {
      const step =
        loss.leafValue?.(progress, score, leaf.rows) ??
        Math.max(-LONGEST_STEP, Math.min(grower.newtonStep(leaf), LONGEST_STEP));
      const value = settings.learningRate * step;
      trees.setLeaf(leaf.node, value);
      const { byteOffset, length } = leaf.rows;
      workspace.kernels.addToScores(byteOffset, length, scores[score].byteOffset, value);
    }
  }
  return trees.finish();
}

function scoreOf(
  { startingScores, trees }: BoostedModel,
  score: number,
  row: Float32Array,
): number {
  return startingScores[score] + sumOfLeaves(trees, score, startingScores.length, row);
}

/** Gradient-boosted trees over two classes or more. */
export const boosted: Estimator<BoostedSettings, BoostedModel> = {
  defaults: DEFAULTS,
  fit(data, settings) {
    const loss = data.classes === 2 ? logisticLoss(data) : softmaxLoss(data);
    const { startingScores } = loss;
    return { outputs: data.classes, startingScores, trees: boost(data, loss, settings) };
  },
  predict(model, row, out) {
    if (model.outputs === 2) {
      out[1] = 1 / (1 + Math.exp(-scoreOf(model, 0, row)));
      out[0] = 1 - out[1];
      return;
    }
    for (let label = 0; label < model.outputs; label++) out[label] = scoreOf(model, label, row);
    softmax(out, 0, model.outputs);
  },
};

/** Gradient-boosted trees for quantiles of a number. */
export const quantile: Estimator<QuantileSettings, BoostedModel> = {
  defaults: { ...DEFAULTS, quantiles: [0.5] },
  fit(data, settings) {
    const loss = pinballLoss(data, settings.quantiles);
    const { startingScores } = loss;
    return { outputs: startingScores.length, startingScores, trees: boost(data, loss, settings) };
  },
  predict(model, row, out) {
    // Quantiles fitted apart can cross, and sorting them never makes them worse.
    for (let score = 0; score < model.outputs; score++) {
      const value = scoreOf(model, score, row);
      let place = score;
      for (; place > 0 && out[place - 1] > value; place--) out[place] = out[place - 1];
      out[place] = value;
    }
  },
};

import type { Workspace } from "../compute/workspace.ts";
import { logClassShares, type Training } from "../estimator.ts";
import { weightedQuantile } from "./weighted-quantile.ts";

const TASK_ROWS = 4096;

/** The arrays that boosting keeps in the workspace. */
export interface Progress {
  readonly workspace: Workspace;
  /** Each row's score so far, one score after another. */
  readonly scores: Float32Array;
  readonly targets: Float32Array;
  /** Scaled to the unit of the pairs. */
  readonly weights: Float32Array;
  readonly pairs: BigInt64Array;
}

/** What boosting minimises. Each round adds one tree for each score. */
export interface Loss {
  readonly startingScores: number[];
  fillPairs(progress: Progress, score: number): void;
  /** The best value for a leaf, where a Newton step does not give it. */
  leafValue?(progress: Progress, score: number, rows: Uint32Array): number;
}

function overRows(
  { workspace, scores, targets, weights, pairs }: Progress,
  kernel: "logisticGradients" | "softmaxGradients" | "quantileGradients",
  score: number,
  rest: number[],
): void {
  const rows = targets.length;
  workspace.runTasks(kernel, Math.ceil(rows / TASK_ROWS), [
    ...[TASK_ROWS, rows, scores.byteOffset + 4 * score * rows],
    ...[targets.byteOffset, weights.byteOffset, pairs.byteOffset, ...rest],
  ]);
}

export function logisticLoss(data: Training): Loss {
  const [no, yes] = logClassShares(data);
  return {
    startingScores: [yes - no],
    fillPairs: (progress) => overRows(progress, "logisticGradients", 0, []),
  };
}

export function softmaxLoss(data: Training): Loss {
  const { rows, classes } = data;
  // Every class steps at once, so each takes a little less than its own Newton step.
  const damping = classes / (classes - 1);
  let normalisers: Float32Array;
  return {
    startingScores: logClassShares(data),
    fillPairs(progress, label) {
      const { workspace, scores } = progress;
      normalisers ??= workspace.allocate(Float32Array, rows);
      if (label === 0) {
        const values = [TASK_ROWS, rows, scores.byteOffset, classes, normalisers.byteOffset];
        workspace.runTasks("softmaxNormalisers", Math.ceil(rows / TASK_ROWS), values);
      }
      overRows(progress, "softmaxGradients", label, [normalisers.byteOffset, label, damping]);
    },
  };
}

export function pinballLoss(data: Training, quantiles: readonly number[]): Loss {
  const residuals = new Float32Array(data.rows);
  const weights = new Float32Array(data.rows);
  return {
    startingScores: quantiles.map((quantile) =>
      weightedQuantile(data.targets.slice(), data.weights.slice(), quantile),
    ),
    fillPairs: (progress, score) =>
      overRows(progress, "quantileGradients", score, [quantiles[score]]),
    leafValue({ scores }, score, rows) {
      for (let index = 0; index < rows.length; index++) {
        const row = rows[index];
        residuals[index] = data.targets[row] - scores[score * data.rows + row];
        weights[index] = data.weights[row];
      }
      const count = rows.length;
      return weightedQuantile(
        residuals.subarray(0, count),
        weights.subarray(0, count),
        quantiles[score],
      );
    },
  };
}

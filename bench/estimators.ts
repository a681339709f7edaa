// Checks every estimator against scikit-learn or LightGBM, and fails if one strays.
import type { Recipe } from "../dist/learn/models.js";
import { fitScaling, standardise } from "../dist/learn/scaling.js";
import { smote } from "../dist/learn/smote.js";
import { table } from "../dist/view/terminal.js";
import { sample } from "../src/learn/datasets.fixture.ts";
import { askPeer, fitBoth, signal } from "./learn/peer.ts";

const [ROWS, COLUMNS] = [20_000, 16];
/** Two good sets of trees differ row by row, so ours need only score no more than this worse. */
const SCORE_TOLERANCE = 0.01;
const GAP_TOLERANCE = 0.001;

const TARGETS = {
  "2 classes": (value: number): number => Number(value > 0),
  "3 classes": (value: number): number => Number(value > -1) + Number(value > 1.5),
  "a number": (value: number): number => value,
};
type Target = keyof typeof TARGETS;

const dataOf = (target: Target, seed: number) =>
  sample(ROWS, COLUMNS, (row, random) => TARGETS[target](signal(row, random)), seed);

const CASES: [name: string, Recipe, Target][] = [
  ["boosted", { kind: "boosted" }, "2 classes"],
  ["boosted", { kind: "boosted" }, "3 classes"],
  [
    "boosted, regularised",
    { kind: "boosted", featureShare: 0.75, l2: 20, leafRows: 50, randomThresholds: true },
    "2 classes",
  ],
  ["quantile 0.9", { kind: "quantile", quantiles: [0.9] }, "a number"],
  ["forest", { kind: "forest" }, "3 classes"],
  ["lda", { kind: "lda" }, "3 classes"],
  ["elda", { kind: "elda" }, "2 classes"],
  ["qda", { kind: "qda" }, "3 classes"],
  ["logistic", { kind: "logistic" }, "2 classes"],
  ["logistic", { kind: "logistic" }, "3 classes"],
];

function verdict(agrees: boolean): string {
  if (!agrees) process.exitCode = 1;
  return agrees ? "yes" : "NO";
}

const lines = CASES.map(([name, recipe, target]) => {
  const { ourScore, peerScore, meanGap } = fitBoth(
    recipe,
    dataOf(target, 1),
    dataOf(target, 2),
  ).peer;
  const shortfall = (recipe.kind === "quantile" ? 1 : -1) * (ourScore / peerScore - 1);
  const agrees = ["boosted", "quantile", "forest"].includes(recipe.kind)
    ? shortfall < SCORE_TOLERANCE
    : meanGap < GAP_TOLERANCE;
  const scores = [ourScore.toFixed(4), peerScore.toFixed(4)];
  return [name, target, ...scores, meanGap.toExponential(0), verdict(agrees)];
});

const skewed = sample(2000, COLUMNS, (row, random) => Number(signal(row, random) > 2));
const scaled = standardise(skewed, fitScaling(skewed));
const made = smote(scaled, 1).features.subarray(scaled.features.length);
for (const [name, { meanGap }] of [
  ["scaling and imputing", askPeer({ kind: "scaling" }, skewed, { ours: scaled.features })],
  ["SMOTE", askPeer({ kind: "smote" }, scaled, { ours: made })],
] as const) {
  lines.push([name, "", "", "", meanGap.toExponential(0), verdict(meanGap < GAP_TOLERANCE)]);
}

console.log(table(["Estimator", "Target", "Ours", "Peer", "Mean gap", "Agrees"], lines, 2));
console.log("The score is the AUC on unseen rows, or for a quantile the pinball loss.");

// Times boosting against LightGBM and the forest against scikit-learn, at equal settings.
// Arguments: rows (200,000), and trees in the forest (20; scikit-learn needs minutes for 100).
import { availableParallelism } from "node:os";
import type { Recipe } from "../dist/learn/models.js";
import { table } from "../dist/view/terminal.js";
import { sample } from "../src/learn/datasets.fixture.ts";
import { fitBoth, signal } from "./learn/peer.ts";

const [rows = 200_000, trees = 20] = process.argv.slice(2).map(Number);
const COLUMNS = 40;

const [data, unseen] = [rows, 50_000].map((count, seed) =>
  sample(count, COLUMNS, (row, random) => Number(signal(row, random) > 0), seed),
);

const recipes: Recipe[] = [{ kind: "boosted" }, { kind: "forest", trees }];
const lines = recipes.flatMap((recipe) =>
  [...new Set([1, availableParallelism()])].map((threads) => {
    const { seconds, cpuSeconds, peer } = fitBoth({ ...recipe, threads }, data, unseen);
    return [
      ...[recipe.kind, String(threads)],
      ...[seconds, peer.seconds, peer.seconds / seconds].map((value) => value.toFixed(2)),
      ...[cpuSeconds, peer.cpuSeconds].map((value) => value.toFixed(2)),
      ...[peer.ourScore, peer.peerScore].map((value) => value.toFixed(4)),
    ];
  }),
);
console.log(`${rows} rows of ${COLUMNS} columns; 100 boosted trees, and ${trees} in the forest`);
console.log(
  table(
    [
      "Model",
      "Threads",
      "Seconds",
      "Peer's",
      "Times as fast",
      "CPU seconds",
      "Peer's",
      "AUC",
      "Peer's",
    ],
    lines,
  ),
);

// Times boosting against LightGBM and the forest against scikit-learn. Ours grow more trees,
// since with as many their AUC here is a little lower.
// Arguments: rows (200,000), and trees in the peer's forest (20; scikit-learn needs minutes for 100).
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

const pairs: [ours: Recipe, peers: Recipe][] = [
  [{ kind: "boosted", trees: 108 }, { kind: "boosted" }],
  [
    { kind: "forest", trees: Math.round(1.5 * trees) },
    { kind: "forest", trees },
  ],
];
const lines = pairs.flatMap(([recipe, peers]) =>
  [...new Set([1, availableParallelism()])].map((threads) => {
    const { seconds, cpuSeconds, peer } = fitBoth({ ...recipe, threads }, data, unseen, {
      ...peers,
      threads,
    });
    return [
      ...[recipe.kind, String(threads)],
      ...[seconds, peer.seconds, peer.seconds / seconds].map((value) => value.toFixed(2)),
      ...[cpuSeconds, peer.cpuSeconds].map((value) => value.toFixed(2)),
      ...[peer.ourScore, peer.peerScore].map((value) => value.toFixed(4)),
    ];
  }),
);
console.log(`${rows} rows of ${COLUMNS} columns`);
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

import { expect, test } from "vitest";
import { Random } from "../../core/random.ts";
import { binomialTail } from "./expected-failures.ts";
import { type Run, repeat, reportOf } from "./histories.fixture.ts";

const suspectsIn = (...runs: Run[][]) =>
  reportOf(runs.flat()).nodes.suspects.map(({ node }) => node);

/** Twenty nodes, and ten workloads of which some fail far more than others. */
function cluster(seed: number, badChance: number = 0): Run[] {
  const random = new Random(seed);
  return repeat(2000, () => {
    const [node, kind] = [random.below(20), random.below(10)];
    const fails = random.chance((kind / 12) ** 3) || (node === 7 && random.chance(badChance));
    return { nodes: `n${node}`, name: `w${kind}`, outcome: fails ? "failed" : "completed" };
  });
}

test("the binomial tail is exact", () => {
  expect(binomialTail(8, 10, 0.5)).toBeCloseTo(56 / 1024, 12);
  expect(binomialTail(3, 3, 0.1)).toBeCloseTo(0.001, 12);
});

test("a bad node is found, and luck is not taken for one", () => {
  const seeds = Array.from({ length: 20 }, (_, seed) => seed);
  expect(seeds.flatMap((seed) => suspectsIn(cluster(seed)))).toEqual([]);
  expect(seeds.map((seed) => suspectsIn(cluster(seed, 0.5)))).toEqual(seeds.map(() => ["n7"]));
  expect(reportOf(cluster(1, 0.5)).changeTotals.map(({ kind }) => kind)).toContain("drain-node");
});

test("a node that fails each job in seconds is found, and so are two", () => {
  const hole = (nodes: string) =>
    repeat(40, (index) => ({
      nodes,
      name: "w1",
      at: 100.5 + index / 900,
      hours: 0.001,
      outcome: "failed",
    }));
  const sweep = repeat(200, (index) => ({ nodes: `n${10 + (index % 10)}`, name: "w1", at: 100.5 }));
  expect(suspectsIn(cluster(1), sweep, hole("n3"))).toEqual(["n3"]);
  expect(suspectsIn(cluster(1), sweep, hole("n3"), hole("n4")).sort()).toEqual(["n3", "n4"]);
});

test("one failure among many successes blames no node", () => {
  const sweep = repeat(100, (index) => ({ nodes: `n${index}`, at: 0 }));
  expect(suspectsIn(sweep, [{ nodes: "n200", at: 0, outcome: "failed" }])).toEqual([]);
});

test("a node is not blamed for a broken sweep that landed on it", () => {
  expect(
    suspectsIn(cluster(1), repeat(100, { nodes: "n3", name: "broken", outcome: "failed" })),
  ).toEqual([]);
});

test("nor for one event that killed all that it ran", () => {
  const killed = repeat(60, (index) => ({
    ...{ nodes: "n3", name: `w${index % 3}`, outcome: "node-failure" },
    ...{ at: 20 * index, hours: 1500 - 20 * index },
  }));
  expect(suspectsIn(cluster(1), killed)).toEqual([]);
});

test("nor for being quickest when an owner's jobs fail everywhere", () => {
  const quota = repeat(120, (index) => ({
    ...{ nodes: `n${index < 20 ? index : 3}`, name: `once-${index}`, outcome: "failed" },
    ...{ at: 3000 + index / 3600, hours: 1 / 3600 },
  }));
  expect(suspectsIn(cluster(1), quota)).toEqual([]);
});

import { expect, test } from "vitest";
import { historyOfRows } from "../../core/history-rows.ts";
import { GIB } from "../../core/units.ts";
import { replay } from "../replay/index.ts";
import { deepRmWorkload, scaledWorkload } from "./workloads.ts";

test("on DeepRM's workload, shortest-first scores what it is known to", async () => {
  const history = deepRmWorkload({ episodes: 400 });
  expect(history.length / 400).toBeCloseTo(25, 0);
  const { policies } = await replay({ history, schedules: ["sjf"] });
  expect(policies[0].meanSlowdown).toBeGreaterThan(3.4);
  expect(policies[0].meanSlowdown).toBeLessThan(3.9);
});

test("usage is scaled from the least to the most over the slots", () => {
  const source = historyOfRows([
    { job: "a", elapsedSeconds: 100, cpus: 2, peakMemoryBytes: 900 },
    { job: "b", elapsedSeconds: 200, cpus: 7, peakMemoryBytes: 100 },
    { job: "c", elapsedSeconds: 400, cpus: 12, peakMemoryBytes: 500 },
  ]);
  const { limitSeconds, cpus, memoryBytes } = scaledWorkload(source, { episodes: 3 });
  const kinds = Array.from(
    cpus,
    (_, row) => `${limitSeconds[row] / 60} ${cpus[row]} ${memoryBytes[row] / GIB}`,
  );
  expect(new Set(kinds)).toEqual(new Set(["1 1 10", "5 5 1", "15 10 5"]));
});

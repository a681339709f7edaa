import { expect, test } from "vitest";
import type { Prediction } from "../../src/commands/predict/index.ts";
import { GIB, HOUR, MINUTE } from "../../src/core/units.ts";
import { busyCluster, csvOf, steady } from "../../src/forecast/histories.fixture.ts";
import { batchIn } from "../run/batches.ts";

const HISTORY = csvOf(
  steady(40, (job, random) => ({
    user: "ann",
    name: job % 2 ? "align" : "index",
    memoryBytes: 16 * GIB,
    limitSeconds: 4 * HOUR,
    peakMemoryBytes: Math.round((job % 2 ? 5 : 1) * random.between(0.9, 1) * GIB),
    elapsedSeconds: (job % 2 ? 50 : 5) * MINUTE,
  })),
);

const jobsAsking = (align: string): string => `jobs:
  - { name: align, run: ./align.sh, each: { sample: [a, b, c] }, ${align} }
  - { name: index, run: ./index.sh, memory: 32G, time: 10m }
  - { name: novel, run: ./novel.sh, memory: 1G }
`;

async function predicted(jobs: string, history = HISTORY, file = "jobs.yaml") {
  const { call } = batchIn({ [file]: jobs, "history.csv": history });
  const { stdout } = await call("predict", file, "--history", "history.csv", "--json");
  const { forecasts }: Prediction = JSON.parse(stdout);
  return Object.fromEntries(forecasts.map((forecast) => [forecast.name, forecast]));
}

test("it warns of requests that are too small or far too large, and its advice clears them", async () => {
  const { align, index, novel } = await predicted(jobsAsking("memory: 2G, time: 30m"));
  expect(align).toMatchObject({ cause: "out-of-memory", evidence: 20, place: "jobs.yaml:2" });
  expect(align.failureChance).toBeGreaterThan(0.8);
  expect(align.reasons.join()).toMatch(/asks for 2G of memory.*its limit is 30m/);
  expect(index.advice).toEqual(["memory: 1280M"]);
  expect(novel).toMatchObject({ evidence: 0, memoryBytes: null, advice: [] });

  const advised = (await predicted(jobsAsking(align.advice.join(", ")))).align;
  expect(advised.failureChance).toBeLessThan(0.15);
  expect(advised.advice).toEqual([]);
});

test("advice for a Slurm script is in sbatch's words", async () => {
  const script = "#!/bin/sh\n#SBATCH -J align\n#SBATCH --mem=2G\n#SBATCH --time=30\n./align.sh\n";
  const { align } = await predicted(script, HISTORY, "align.sbatch");
  expect(align.advice).toEqual(["#SBATCH --mem=6G", "#SBATCH --time=1:15:00"]);
});

test("with a long history, the fitted model speaks", async () => {
  const job = (name: string, cpus: number) =>
    `  - { name: ${name}, run: ./go.sh, cpus: ${cpus}, memory: 8G, time: 10h }\n`;
  const { wide, narrow } = await predicted(
    `jobs:\n${job("wide", 60)}${job("narrow", 4)}`,
    csvOf(busyCluster(1500)),
  );
  expect(wide.failureChance).toBeGreaterThan(narrow.failureChance + 0.3);
  expect(wide.reasons.at(-1)).toMatch(/^a model of 1,?500 past attempts/);
});

test("what one batch taught is there for the next, with no history named", async () => {
  const { call, run, write } = batchIn({
    "first.yaml": "jobs:\n  - { name: broken, run: exit 3, each: { n: [1, 2] } }\n",
  });
  write("next.yaml", "jobs:\n  - { name: broken, run: exit 4 }\n");
  const before = await call("predict", "next.yaml");
  expect(before.status).toBe(2);
  expect(before.stderr).toContain("nothing to learn from");
  await run();
  expect((await call("predict", "next.yaml")).stdout).toMatch(
    /the last \d jobs with this name failed/,
  );
});

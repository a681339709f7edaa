import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, until } from "../../../test/cli.ts";
import { crowd, sweep } from "../../../test/dashboard/crowd.ts";
import type { RunOptions } from "../run/index.ts";
import { run } from "../run/run.ts";
import { clusterScene } from "./cluster-scene.ts";
import { jobDetail, listJobs, overviewOf, type Scene, snapshot, steerScene } from "./index.ts";

async function started(jobs: string, on: RunOptions["on"], options: Partial<RunOptions> = {}) {
  const folder = scratchFolder();
  const [path, state] = [join(folder, "jobs.yaml"), join(folder, "state")];
  writeFileSync(path, `jobs:\n${jobs}`);
  const leave = new AbortController();
  let ended: Promise<unknown> = Promise.resolve();
  const scene = await new Promise<Scene>((resolve, reject) => {
    const serve = async (live: Scene) => {
      resolve(live);
      return { url: "", close: async () => {} };
    };
    const fixed = { schedule: "fcfs", remedy: "none", model: "last", leave: leave.signal };
    ended = run({ jobs: path, state, on, serve, ...fixed, ...options }).catch(reject);
  });
  onTestFinished(async () => {
    leave.abort();
    await ended;
  });
  return { scene, state, ended };
}

const numberOf = ({ key }: { key: string }) => Number(/\d+/.exec(key)?.[0]);

/** 1,500 jobs that end, every tenth in one of three ways, and one that keeps the run going. */
async function settledSweep() {
  const live = await started(
    sweep("work", 1500) + sweep("keeper", 1),
    crowd(20, (launch) => {
      const number = numberOf(launch);
      if (launch.name === "keeper") return undefined;
      if (number % 10 > 0) return { outcome: "completed" };
      if (number % 100 === 0) return { outcome: "out-of-memory" };
      return { outcome: "failed", exitCode: number % 50 === 0 ? 2 : 1 };
    }),
  );
  await until("the sweep has ended", () => {
    const { counts } = overviewOf(live.scene);
    return counts.waiting === 0 && counts.running === 1;
  });
  return live;
}

test("failures are grouped by cause, and each group picks out its jobs", async () => {
  const { scene } = await settledSweep();
  const { counts, failures, nodes } = overviewOf(scene);
  expect(counts).toMatchObject({ completed: 1350, failed: 150 });
  expect(failures.groups.map(({ words, jobCount }) => [words, jobCount])).toEqual([
    ["failed with exit status 1", 120],
    ["failed with exit status 2", 15],
    ["ran out of memory", 15],
  ]);
  const list = listJobs(scene, { failure: failures.groups[2].key, text: "WORK 00]" });
  expect(list).toMatchObject({ matchCount: 15, steerable: { retry: 15, cancel: 0 } });
  expect(list.lines[0]).toMatchObject({ name: "work[n=100]", state: "failed", attempts: 1 });
  expect(listJobs(scene, { text: "#7" }).lines.map((line) => line.name)).toEqual(["work[n=7]"]);
  expect(listJobs(scene, {}, 1e6)).toMatchObject({
    offset: 1500,
    lines: [{ name: "keeper[n=1]" }],
  });
  expect(nodes.count).toBe(20);
  const failed = nodes.worst.map((node) => node.failed);
  expect(failed).toEqual(failed.toSorted((one, other) => other - one));
});

test("the timeline holds the latest attempts, and no two share a slot at once", async () => {
  const { scene, state } = await settledSweep();
  const { lanes, shownCount, ranCount } = overviewOf(scene).timeline ?? expect.unreachable();
  expect([shownCount, ranCount]).toEqual([1200, 1501]);
  expect(lanes.flatMap((lane) => lane.stays).some((stay) => stay.outcome === "unfinished")).toBe(
    true,
  );
  for (const { stays } of lanes) {
    const freeAt: number[] = [];
    for (const { slot, from, to } of stays) {
      expect(from).toBeGreaterThanOrEqual(freeAt[slot] ?? 0);
      freeAt[slot] = to;
    }
  }
  await until("the journal has it all", () => snapshot({ state }).overview.counts.failed === 150);
  const { jobs } = snapshot({ state });
  expect(jobs).toHaveLength(500);
  expect(jobs.slice(0, 150).every((job) => job.state === "failed")).toBe(true);
});

test("the rest of a failing sweep is at risk, and a sweep with no record is not", async () => {
  const { scene } = await started(
    sweep("sound", 8) + sweep("doomed", 40) + sweep("unknown", 5),
    crowd(1, (launch) => {
      if (numberOf(launch) > 6) return undefined;
      return { outcome: launch.name === "sound" ? "completed" : "out-of-memory" };
    }),
  );
  await until("six of each have ended", () => {
    const { counts } = overviewOf(scene);
    return counts.failed === 6 && counts.completed === 6 && counts.running === 8;
  });
  const risks = overviewOf(scene).risks.filter((risk) => !risk.isRunning);
  expect(risks.map((risk) => risk.job.name)).toEqual(["doomed[n=13]"]);
  expect(risks[0]).toMatchObject({ jobCount: 28, isRunning: false, cause: "out-of-memory" });
  expect(risks[0].reasons[0]).toContain("ran out of memory");
});

test("a retry of the matches leaves completed jobs alone", async () => {
  const { scene } = await settledSweep();
  const order = { scene: scene.id, action: "retry", query: { text: "n=14" } } as const;
  expect(await steerScene(scene, order)).toBe(11);
  await until("it has run again", () => jobDetail(scene, 140).attempts.length === 2);
  expect(jobDetail(scene, 141).attempts).toHaveLength(1);
});

test("a watched cluster shows the same, and cannot be steered", async () => {
  const { scene: batch } = await settledSweep();
  const findings = [{ at: 1, text: "would requeue it", job: 9 }];
  const { view, forecast } = batch;
  const scene = clusterScene({
    id: "first",
    title: "lab",
    view,
    forecast,
    nameOf: String,
    findings,
  });
  expect(overviewOf(scene)).toMatchObject({
    scene: "first",
    isEndless: true,
    canSteer: false,
    counts: overviewOf(batch).counts,
    findings: [{ text: "would requeue it", job: { number: 10, name: "9" } }],
  });
  expect(jobDetail(scene, 10)).toMatchObject({
    attempts: [{ outcome: "failed" }],
    actions: findings,
  });
  expect(() => steerScene(scene, { scene: scene.id, action: "cancel", job: 1 })).toThrow(
    /only be looked/,
  );
});

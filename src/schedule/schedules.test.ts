import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadAgentSchedule } from "../commands/train/agent-file.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { GIB, HOUR } from "../core/units.ts";
import { type Job, play, repeat } from "./play.fixture.ts";
import { scheduleSuite } from "./schedule.suite.ts";
import { SCHEDULES } from "./schedules.ts";

const agent = await loadAgentSchedule(
  fileURLToPath(new URL("../../test/fixtures/agent-v1.json", import.meta.url)),
);

describe.each(Object.entries({ ...SCHEDULES, agent }))("%s", (_, schedule) =>
  scheduleSuite(schedule),
);

type PlainJob = Required<Pick<Job, "submit" | "run" | "cpus" | "limitSeconds">>;

/** EASY as its definition reads, with no thought for speed. */
function plainEasy(jobs: PlainJob[], cpus: number, isShortestFirst: boolean): number[] {
  const starts = jobs.map(() => NaN);
  const all = [...jobs.keys()];
  for (let now = 0; starts.some(Number.isNaN); now++) {
    const isEvent = all.some((job) =>
      [jobs[job].submit, starts[job] + jobs[job].run].includes(now),
    );
    if (!isEvent) continue;
    const heldUntil = (endOf: (job: number) => number, time: number) =>
      all.reduce((sum, job) => sum + (endOf(job) > time ? jobs[job].cpus : 0), 0);
    const realEnd = (job: number) => starts[job] + jobs[job].run;
    const expectedEnd = (job: number) =>
      realEnd(job) > now ? Math.max(now, starts[job] + jobs[job].limitSeconds) : NaN;
    const fits = (job: number) => jobs[job].cpus + heldUntil(realEnd, now) <= cpus;
    const queue = all.filter((job) => jobs[job].submit <= now && Number.isNaN(starts[job]));
    while (queue.length > 0 && fits(queue[0])) starts[queue.shift() as number] = now;
    const head = queue.shift();
    if (head === undefined) continue;
    const spareAt = (time: number) => cpus - heldUntil(expectedEnd, time) - jobs[head].cpus;
    const shadow = Math.min(
      ...all.map(expectedEnd).filter((end) => end >= now && spareAt(end) >= 0),
    );
    if (isShortestFirst)
      queue.sort((one, other) => jobs[one].limitSeconds - jobs[other].limitSeconds);
    for (const job of queue) {
      const isHarmless =
        now + jobs[job].limitSeconds <= shadow || jobs[job].cpus <= spareAt(shadow);
      if (fits(job) && isHarmless) starts[job] = now;
    }
  }
  return starts;
}

const plainJobs = fc
  .array(
    fc.record({
      submit: fc.nat(80),
      run: fc.integer({ min: 1, max: 20 }),
      cpus: fc.integer({ min: 1, max: 8 }),
      limitSeconds: fc.integer({ min: 1, max: 30 }),
    }),
    { minLength: 1, maxLength: 30, size: "max" },
  )
  .map((jobs) => jobs.sort((one, other) => one.submit - other.submit));

test.each(["easy", "easy-sjbf"])("%s follows its definition, even as jobs overrun", (name) => {
  const property = fc.property(plainJobs, (jobs) => {
    expect(play(SCHEDULES[name], 8, jobs).starts).toEqual(plainEasy(jobs, 8, name !== "easy"));
  });
  fc.assert(property, { numRuns: 150, seed: 3 });
});

test("conservative lets no later job delay an earlier one", () => {
  const property = fc.property(plainJobs, fc.nat(30), (given, count) => {
    const jobs = given.map((job) => ({ ...job, limitSeconds: job.run }));
    const alone = play(SCHEDULES.conservative, 8, jobs.slice(0, count + 1)).starts;
    expect(play(SCHEDULES.conservative, 8, jobs).starts.slice(0, count + 1)).toEqual(alone);
  });
  fc.assert(property, { numRuns: 60, seed: 3 });
});

/** Behind a job that fills four CPUs until 10, the jobs of these widths and lengths wait. */
function startsBehindOne(name: string, shapes: [cpus: number, seconds: number][]): number[] {
  const jobs = shapes.map(([cpus, run]) => ({ submit: 1, cpus, run, limitSeconds: run }));
  return play(SCHEDULES[name], 4, [{ cpus: 4, run: 10, limitSeconds: 10 }, ...jobs]).starts.slice(
    1,
  );
}

test.each([
  ["fcfs", [10, 40, 60, 60]],
  ["easy", [10, 40, 60, 10]],
  ["afcfs", [10, 60, 10, 40]],
  ["ljfs", [30, 10, 30, 60]],
  ["sjf", [10, 70, 20, 10]],
])("%s orders one queue in its own way", (name, starts) => {
  // biome-ignore format: width and length
  expect(startsBehindOne(name, [[2, 30], [4, 20], [2, 50], [1, 10]])).toEqual(starts);
});

test("dcba takes turns between long and short jobs, the longest of each first", () => {
  // biome-ignore format: width and length
  const starts = startsBehindOne("dcba", [[4, 100], [4, 200], [4, 5], [4, 8]]);
  expect(starts).toEqual([218, 10, 318, 210]);
});

test("dcba fills the free CPUs as closely as it can when its first job does not fit", () => {
  const { starts, reasons } = play(SCHEDULES.dcba, 8, [
    { cpus: 5, run: 1000, limitSeconds: 1000 },
    ...[8, 1, 3, 2].map((cpus, index) => ({ submit: 1, cpus, run: 9, limitSeconds: 20 - index })),
  ]);
  expect([starts[3], reasons[3]]).toEqual([1, "closest-fit"]);
});

test("dcba lets short jobs by once the long queue has been stuck for the mean run time", () => {
  const { starts } = play(SCHEDULES.dcba, 4, [
    { run: 10, limitSeconds: 10 },
    { cpus: 2, run: 5000, limitSeconds: 5000 },
    { submit: 20, run: 10, limitSeconds: 10 },
    { submit: 40, cpus: 4, run: 9000, limitSeconds: 9000 },
    ...repeat(2, () => ({ submit: 41, run: 10, limitSeconds: 10 })),
  ]);
  expect(starts.slice(-3)).toEqual([5000, 50, 50]);
});

test("tetris takes the job that matches what is free", () => {
  const nodes = [{ name: "one", cpus: 8, memoryBytes: 8 * GIB, gpus: 0 }];
  const { starts } = play(SCHEDULES.tetris, nodes, [
    { cpus: 6, memoryBytes: GIB, run: 100 },
    { submit: 1, cpus: 2, memoryBytes: GIB, run: 10 },
    { submit: 1, cpus: 1, memoryBytes: 6 * GIB, run: 10 },
  ]);
  expect(starts).toEqual([0, 11, 1]);
});

test("random changes with the seed", () => {
  const jobs = repeat(20, () => ({ run: 1 }));
  const [one, other] = [1, 2].map((seed) => play(SCHEDULES.random, 1, jobs, { seed }).starts);
  expect(one).not.toEqual(other);
});

test("fairshare puts a light user ahead of a heavy one, unless told to weigh only age", () => {
  const jobs = [
    ...repeat(5, () => ({ user: "heavy", run: HOUR })),
    { user: "light", submit: 9, run: 1 },
  ];
  expect(play(SCHEDULES.fairshare, 1, jobs).starts[5]).toBe(HOUR);
  const parameters = { "fairshare-weight": "0" };
  expect(play(SCHEDULES.fairshare, 1, jobs, { parameters }).starts[5]).toBe(5 * HOUR);
});

test("priority lets only brief jobs pass", () => {
  const jobs = [
    { cpus: 2, run: 9000, limitSeconds: 9000 },
    { submit: 1, cpus: 4, run: 10, tier: TIER_CODES.high },
    { submit: 2, run: 10, limitSeconds: HOUR },
    { submit: 2, run: 10, limitSeconds: 60 },
  ];
  expect(play(SCHEDULES.priority, 4, jobs).starts).toEqual([0, 9000, 9010, 2]);
  const parameters = { "backfill-threshold": "1h" };
  expect(play(SCHEDULES.priority, 4, jobs, { parameters }).starts).toEqual([0, 9000, 2, 2]);
});

test.each(["easy", "conservative"])("%s keeps whole nodes for a gang", (name) => {
  const nodes = ["a", "b"].map((node) => ({ name: node, cpus: 4, memoryBytes: Infinity, gpus: 0 }));
  const { starts } = play(SCHEDULES[name], nodes, [
    { cpus: 3, run: 100, limitSeconds: 100 },
    { submit: 1, cpus: 8, nodeCount: 2, run: 10, limitSeconds: 10 },
    { submit: 2, run: 50, limitSeconds: 50 },
    { submit: 2, run: 9000, limitSeconds: 9000 },
  ]);
  expect(starts).toEqual([0, 100, 2, 110]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../core/random.ts";
import { DAY, HOUR, MINUTE } from "../../core/units.ts";
import { easy } from "../orderings.ts";
import { type Job, play, repeat } from "../play.fixture.ts";
import { forecast } from "./forecast.ts";
import { IdealBacklog } from "./ideal-backlog.ts";

/** Ten earlier jobs of a user, each with the cluster to itself. */
const past = (user: string, firstHour: number, job: Partial<Job> & { run: number }): Job[] =>
  repeat(10, (index) => ({ user, submit: (firstHour + index) * HOUR, limitSeconds: DAY, ...job }));

const NOW = 30 * HOUR;

test.each([
  ["ran briefly", {}],
  ["failed early", { outcome: "failed" }],
] as const)("of two equal requests, the one whose like %s goes first", (_, ending) => {
  const { starts } = play(forecast, 1, [
    ...past("slow", 0, { run: 3000 }),
    ...past("quick", 10, { run: 20, ...ending }),
    { submit: NOW, run: 100 },
    { submit: NOW + 1, user: "slow", run: 500, limitSeconds: DAY },
    { submit: NOW + 2, user: "quick", run: 500, limitSeconds: DAY },
  ]);
  expect(starts.slice(-2)).toEqual([NOW + 600, NOW + 100]);
});

test("a job with a long limit is backfilled once its like are known to be short", () => {
  const jobs = [
    { submit: NOW, user: "a", cpus: 3, run: HOUR, limitSeconds: HOUR },
    { submit: NOW + 1, user: "b", cpus: 4, run: 500, limitSeconds: 600 },
    { submit: NOW + 2, user: "c", run: 600, limitSeconds: DAY },
  ];
  const known = [
    ...past("b", 0, { cpus: 4, run: 500, limitSeconds: 600 }),
    ...past("c", 10, { run: 600 }),
  ];
  expect(play(forecast, 4, [...known, ...jobs]).starts.at(-1)).toBe(NOW + 2);
  expect(play(forecast, 4, jobs).starts).toEqual(play(easy, 4, jobs).starts);
});

test("waiting jobs are forecast afresh when one of their kind outlives its forecast", () => {
  const { starts } = play(forecast, 1, [
    ...past("changed", 0, { run: 200 }).slice(0, 2),
    ...past("steady", 10, { run: 300 }),
    ...repeat(5, () => ({ submit: NOW, user: "changed", run: 2 * HOUR, limitSeconds: DAY })),
    { submit: NOW + 1, user: "steady", run: 300, limitSeconds: DAY },
  ]);
  expect(starts.at(-1)).toBeLessThan(NOW + 5 * HOUR);
});

test("a wide job is not starved by a stream of narrow ones", () => {
  const random = new Random(1);
  const stream = repeat(2000, (index) => ({
    ...{ submit: 2 * MINUTE * index, user: `user${index % 5}`, limitSeconds: 4 * HOUR },
    run: random.chance(0.1) ? 2 * HOUR : 60,
  }));
  const wide = { submit: HOUR, cpus: 8, run: 4 * HOUR, limitSeconds: 4 * HOUR };
  expect(play(forecast, 8, [wide, ...stream]).starts[0]).toBeLessThan(DAY);
});

test("with no history to go by, slowdown is no worse than under easy", () => {
  const random = new Random(2);
  const sums = [0, 0];
  for (let trial = 0; trial < 20; trial++) {
    const jobs = repeat(60, (index) => {
      const run = Math.ceil(10 * 1000 ** random.next());
      const limitSeconds = Math.ceil(run * random.between(1, 4));
      const cpus = 1 + random.below(8);
      return { submit: 600 * index, user: `user${index}`, cpus, run, limitSeconds };
    });
    for (const [at, schedule] of [forecast, easy].entries()) {
      for (const [index, start] of play(schedule, 8, jobs).starts.entries()) {
        sums[at] += (start - 600 * index) / jobs[index].run;
      }
    }
  }
  expect(sums[0]).toBeLessThan(sums[1]);
});

test("in a batch with dependencies, the critical path goes first", () => {
  const timed = (run: number) => ({ run, limitSeconds: run });
  const jobs = [
    ...repeat(8, () => ({ name: "loose", ...timed(50) })),
    ...repeat(4, (link) => ({ ...timed(100), after: link > 0 ? `["${7 + link}"]` : "" })),
  ];
  const { lastEnd, reasons } = play(forecast, 2, jobs);
  expect([lastEnd, reasons[8]]).toEqual([400, "critical-path"]);
  expect(play(easy, 2, jobs).lastEnd).toBe(600);
});

test("a batch ends no later for having its long job listed last", () => {
  const jobs = [
    ...repeat(20, () => ({ run: 50, limitSeconds: 60 })),
    { run: 1000, limitSeconds: 1200 },
  ];
  expect(play(forecast, 2, jobs).lastEnd).toBeLessThan(0.8 * play(easy, 2, jobs).lastEnd);
});

test("the ideal backlog is that of a queue served in order, whenever the work is learned", () => {
  const works = fc.array(fc.tuple(fc.nat(200), fc.nat(20), fc.nat(100)), { size: "medium" });
  const property = fc.property(works, (given) => {
    const backlog = new IdealBacklog();
    const byEnd = given.map(([at, hours, lag]) => [at + lag, at, hours]).sort(([a], [b]) => a - b);
    for (const [end, at, hours] of byEnd) backlog.add(at * HOUR, hours * HOUR, end * HOUR);
    backlog.add(400 * HOUR, 0, 400 * HOUR);
    let [hours, most] = [0, 0];
    for (let hour = 0; hour <= 200; hour++) {
      const arrived = given.reduce((sum, [at, work]) => sum + (at === hour ? work : 0), 0);
      hours = Math.max(0, hours + arrived - 1);
      most = Math.max(most, hours);
    }
    expect(backlog.longestSeconds).toBe(most * HOUR);
  });
  fc.assert(property, { seed: 1 });
});

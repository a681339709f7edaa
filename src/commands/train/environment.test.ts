import fc from "fast-check";
import { expect, test } from "vitest";
import { historyOfRows } from "../../core/history-rows.ts";
import { JobState } from "../../core/jobs.ts";
import { Random } from "../../core/random.ts";
import { DAY, GIB, HOUR } from "../../core/units.ts";
import { isAllowed } from "../../learn/reinforcement/task.ts";
import type { Choice } from "../../schedule/agent/sight.ts";
import { replay } from "../replay/index.ts";
import type { Environment } from "./environment.ts";
import { deepRmWorkload, openEnvironment } from "./index.ts";

const allowed = (choice: Choice) =>
  Array.from({ length: choice.actions }, (_, action) => action).filter((action) =>
    isAllowed(choice, action),
  );
const byPrior = ({ prior, actions }: Choice) =>
  prior.indexOf(Math.max(...prior.subarray(0, actions)));
const waitIfAllowed = (choice: Choice) => allowed(choice)[0];

function play(environment: Environment, choose: (choice: Choice) => number): number {
  let total = 0;
  for (let choice: Choice | undefined = environment.reset(); choice; ) {
    if (!choice.features.every(Number.isFinite)) throw new Error("A feature is not a number.");
    const { reward, observation } = environment.step(choose(choice));
    total += reward;
    choice = observation;
  }
  return total;
}

test.each(["default", "paper"])(
  "an episode's rewards add up to its slowdowns (%s)",
  async (preset) => {
    const history = deepRmWorkload({ episodes: 8 });
    const environment = await openEnvironment({ history, preset });
    const random = new Random(1);
    const total = play(environment, (choice) => random.shuffle(allowed(choice))[0]);
    const { jobs, meanSlowdown } = environment.measures();
    expect(jobs).toBe(history.length);
    expect(meanSlowdown).toBeGreaterThan(2);
    expect(1 - total / jobs).toBeCloseTo(meanSlowdown, 6);
    expect(environment.features.length).toBeLessThanOrEqual(environment.shape.width);
  },
);

test("following the prior does about as well as the forecast schedule", async () => {
  const history = deepRmWorkload({ episodes: 60 });
  const environment = await openEnvironment({ history });
  play(environment, byPrior);
  const { policies } = await replay({ history, schedules: ["forecast"] });
  expect(environment.measures().meanSlowdown / policies[0].meanSlowdown).toBeCloseTo(1, 1);
});

test("what an agent sees does not depend on how long jobs will really run", async () => {
  const seenBy = async (lastRunSeconds: number) => {
    const rows = Array.from({ length: 40 }, (_, job) => ({
      ...{ job: `${job}`, outcome: "completed" as const, submit: 60 * job, cpus: 1 + (job % 3) },
      ...{ limitSeconds: DAY, elapsedSeconds: job < 25 ? 100 + job : lastRunSeconds },
    }));
    // The last job's length keeps the history's pace, which is the unit of time, the same.
    rows.push({ ...rows[0], job: "last", submit: DAY, elapsedSeconds: 1e6 - 15 * lastRunSeconds });
    const environment = await openEnvironment({ history: historyOfRows(rows), cpus: 8 });
    const seen: number[][] = [];
    play(environment, (choice) => {
      if (environment.view.now < HOUR) seen.push([...choice.features]);
      return byPrior(choice);
    });
    return seen;
  };
  const seen = await seenBy(2 * HOUR);
  expect(seen.length).toBeGreaterThan(25);
  expect(await seenBy(9 * HOUR)).toEqual(seen);
});

test("every job runs, on any capacity, whatever the agent answers", async () => {
  const job = fc.record({
    gap: fc.constantFrom(0, 1, 60, 5000),
    elapsedSeconds: fc.constantFrom(0, 5, 300, 40_000),
    limitSeconds: fc.constantFrom(NaN, 60, DAY),
    cpus: fc.constantFrom(0.5, 1, 3, 4),
    memoryBytes: fc.constantFrom(NaN, GIB, 4 * GIB),
    tier: fc.integer({ min: 0, max: 3 }),
  });
  const cases = fc.record({
    jobs: fc.array(job, { minLength: 1, maxLength: 60, size: "max" }),
    cpus: fc.constantFrom(4, 7, 10_000),
    memoryBytes: fc.constantFrom(undefined, 5 * GIB),
    preset: fc.constantFrom("default", "paper"),
    choose: fc.constantFrom(waitIfAllowed, (choice: Choice) => allowed(choice).at(-1) as number),
  });
  const property = fc.asyncProperty(cases, async ({ jobs, choose, ...options }) => {
    let submit = 0;
    const rows = jobs.map(({ gap, ...job }, index) => {
      submit += gap;
      return { ...job, job: `${index}`, submit, outcome: "completed" as const };
    });
    const environment = await openEnvironment({ history: historyOfRows(rows), ...options });
    play(environment, choose);
    expect(environment.view.stateCounts[JobState.completed]).toBe(jobs.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("an agent that always waits cannot hold a job back while others keep coming", async () => {
  const rows = Array.from({ length: 3000 }, (_, job) => ({
    ...{ job: `${job}`, outcome: "completed" as const },
    ...{ submit: 60 * job, elapsedSeconds: 30, limitSeconds: 30 },
  }));
  const environment = await openEnvironment({ history: historyOfRows(rows), cpus: 4 });
  play(environment, waitIfAllowed);
  const { longestWaitSeconds } = environment.measures();
  expect(longestWaitSeconds).toBeGreaterThan(600);
  expect(longestWaitSeconds).toBeLessThan(2 * HOUR);
});

test("only jobs of the highest priority that fits are on offer", async () => {
  const rows = Array.from({ length: 40 }, (_, job) => ({
    ...{ job: `${job}`, outcome: "completed" as const, submit: 0 },
    ...{ tier: job % 4, elapsedSeconds: 10 + job, limitSeconds: 10 + job },
  }));
  const environment = await openEnvironment({ history: historyOfRows(rows), cpus: 2 });
  const tiers: number[] = [];
  play(environment, (choice) => {
    const action = choice.actions - 1;
    tiers.push(environment.view.jobs.tier[choice.jobs[action]]);
    return action;
  });
  expect(new Set(tiers).size).toBe(4);
  expect(tiers).toEqual(tiers.toSorted().reverse());
});

test("a step that is out of turn or not on offer is refused", async () => {
  const environment = await openEnvironment({ history: deepRmWorkload({ episodes: 1 }) });
  expect(() => environment.step(0)).toThrow("Call reset()");
  const { actions } = environment.reset();
  for (const action of [-1, 0.5, actions, NaN]) {
    expect(() => environment.step(action)).toThrow("not on offer");
  }
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Proposal } from "../core/decisions.ts";
import { JOB_STATES, JobState } from "../core/jobs.ts";
import type { RemedyPolicy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { MIB } from "../core/units.ts";
import { REMEDIES } from "../remedy/remedies.ts";
import { DEFAULT_SCHEDULE, SCHEDULES } from "../schedule/schedules.ts";
import { World } from "./world.fixture.ts";

const WHIM = reason("whim", "for no good reason");

/** Asks for anything at all, so that only the engine's checks keep the invariants. */
const reckless: RemedyPolicy = ({ view, random }) => {
  let whimsLeft = 400;
  return {
    afterFailure: () =>
      whimsLeft > 0
        ? { kind: "retry", memoryBytes: random.below(30) * 100 * MIB, reason: WHIM }
        : undefined,
    afterSchedule(plan) {
      for (let count = 0; count < 6 && view.jobs.count > 0 && whimsLeft-- > 0; count++) {
        const job = random.below(view.jobs.count);
        const attempt = view.liveAttempts[random.below(view.liveAttempts.length)] ?? 0;
        const node = random.below(view.cluster.nodes.length);
        const size = { memoryBytes: random.below(30) * 100 * MIB, limitSeconds: random.below(900) };
        const proposals: Proposal[] = [
          { kind: "retry", job, ...size, reason: WHIM },
          { kind: "resize", jobs: [job], ...size, reason: WHIM },
          { kind: "amend", attempt, ...size, reason: WHIM },
          { kind: "stop", attempt, reason: WHIM },
          { kind: "suspend", attempt, reason: WHIM },
          { kind: random.chance(0.2) ? "hold" : "unhold", jobs: [job], reason: WHIM },
          { kind: "defer", job, until: view.now + random.below(100), reason: WHIM },
          { kind: random.chance(0.5) ? "avoid" : "trust", node, reason: WHIM },
        ];
        plan.propose(proposals[random.below(proposals.length)]);
        plan.start(job, WHIM, random.chance(0.5) ? node : undefined);
      }
      for (const attempt of Array.from(view.liveAttempts)) {
        if (random.chance(0.5)) plan.propose({ kind: "resume", attempt, reason: WHIM });
      }
      if (whimsLeft > 0) return;
      for (const node of view.cluster.nodes.keys())
        plan.propose({ kind: "trust", node, reason: WHIM });
    },
  };
};

const worlds = fc.record({
  seed: fc.nat(),
  placesJobs: fc.boolean(),
  schedule: fc.constantFrom(DEFAULT_SCHEDULE, "easy", "fcfs", "conservative"),
});

describe.each([
  ["adaptive", REMEDIES.adaptive],
  ["a reckless remedy", reckless],
])("under %s", (_, remedy) => {
  test("random batches, failures and restarts keep the invariants, and every job ends", () => {
    let restarts = 0;
    const property = fc.property(worlds, (settings) => {
      const world = new World({ ...settings, schedule: SCHEDULES[settings.schedule], remedy });
      const { jobs } = world.play(80).engine.view;
      for (let job = 0; job < jobs.count; job++) {
        const state = jobs.state[job];
        const canEnd = state >= JobState.held || state === JobState.blocked;
        expect(canEnd, `job ${job} is left ${JOB_STATES[state]}`).toBe(true);
        if (state === JobState.completed) expect(world.completed).toContain(job);
      }
      restarts += world.restarts;
    });
    fc.assert(property, { seed: 2, numRuns: Number(process.env.FORESTALL_RUNS ?? 60) });
    expect(restarts).toBeGreaterThan(100);
  });

  test("the same events give the same decisions", () => {
    const settings = { seed: 7, placesJobs: false, schedule: SCHEDULES[DEFAULT_SCHEDULE], remedy };
    const [one, other] = [1, 2].map(() => new World(settings).play(80).journal);
    expect(one.filter((line) => line.includes('"start"')).length).toBeGreaterThan(20);
    expect(one).toEqual(other);
  });
});

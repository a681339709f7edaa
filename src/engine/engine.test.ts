import { describe, expect, test } from "vitest";
import { checkPolicies } from "../commands/contract/index.ts";
import { loadRemedy } from "../commands/policies.ts";
import type { Proposal } from "../core/decisions.ts";
import type { RemedyPolicy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { MIB } from "../core/units.ts";
import { REMEDIES } from "../remedy/remedies.ts";
import { DEFAULT_SCHEDULE, SCHEDULES } from "../schedule/schedules.ts";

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

const batches = Number(process.env.FORESTALL_RUNS ?? 8);
const SHARED_SCHEDULES = [DEFAULT_SCHEDULE, "easy", "fcfs", "conservative"];

test.each([
  ...SHARED_SCHEDULES.map((name) => [name, "adaptive"]),
  ...Object.keys(REMEDIES).map((name) => ["easy", `${name}+requeue`]),
  ["priority", "standby+replicate+tiered+double"],
])("%s with %s keeps the invariants through failures and restarts", async (schedule, remedy) => {
  const policies = { schedule: SCHEDULES[schedule], remedy: await loadRemedy(remedy) };
  const { restarts, starts } = checkPolicies({ ...policies, batches });
  expect(Math.min(restarts, starts)).toBeGreaterThan(batches);
});

test.each(SHARED_SCHEDULES)("the engine keeps them under %s and a reckless remedy", (schedule) => {
  const policies = { schedule: SCHEDULES[schedule], remedy: reckless };
  expect(checkPolicies({ ...policies, batches: 2 * batches }).restarts).toBeGreaterThan(batches);
});

describe("the contract refuses", () => {
  test("a schedule that starts nothing", () => {
    expect(() => checkPolicies({ schedule: () => ({ pass() {} }) })).toThrow(
      /Batch 1: the batch does not end/,
    );
  });

  test("a remedy that decides by the toss of its own coin", () => {
    let tosses = 0;
    const remedy: RemedyPolicy = () => ({
      afterFailure: () => (tosses++ < 5 ? { kind: "retry", reason: WHIM } : undefined),
    });
    expect(() => checkPolicies({ remedy })).toThrow(/the same events gave other decisions/);
  });

  test("a remedy that writes to the tables", () => {
    const remedy: RemedyPolicy = ({ view }) => ({
      afterSchedule() {
        (view.jobs.retries as Uint16Array)[0]++;
      },
    });
    expect(() => checkPolicies({ remedy })).toThrow(/only the engine may change the tables/);
  });
});

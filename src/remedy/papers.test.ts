import { describe, expect, it } from "vitest";
import type { HistoryRow } from "../core/history-rows.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { GIB, HOUR } from "../core/units.ts";
import { SCHEDULES } from "../schedule/schedules.ts";
import { requeue, retry } from "./baselines.ts";
import { nodesOf, play, row, sweep } from "./play.fixture.ts";
import { replicate } from "./replicate.ts";
import { standby } from "./standby.ts";
import { tiered } from "./tiered.ts";

const { low, medium, high, critical } = TIER_CODES;

/** A job whose namesakes have all failed, beside a sound one that keeps a node busy. */
const atRisk = (given: Partial<HistoryRow>) => [
  row("busy", { name: "sound", elapsedSeconds: 3 * HOUR }),
  ...sweep(8, (job) => row(job, { submit: 200 * job, outcome: "failed", memoryBytes: GIB })),
  row("last", { submit: 2 * HOUR, idempotent: 1, memoryBytes: GIB, ...given }),
];

function lastJobUnder(remedy: typeof tiered, given: Partial<HistoryRow>) {
  const played = play(atRisk(given), { remedy, nodes: nodesOf(3, 4) });
  const { attempts } = played.simulation.engine.view;
  const own = [...attempts.job.keys()].filter((attempt) => attempts.job[attempt] === 9);
  const column = (values: ArrayLike<number>) => own.map((attempt) => values[attempt]);
  return {
    ...{ nodes: column(attempts.node), cpus: column(attempts.cpus) },
    ...{ starts: column(attempts.start), outcomes: played.outcomes(9) },
  };
}

describe("tiered", () => {
  it("replicates a critical job on the two nodes with most room", () => {
    expect(lastJobUnder(tiered, { tier: critical }).nodes).toEqual([1, 2]);
  });
  it("moves a high one to a node with room", () => {
    expect(lastJobUnder(tiered, { tier: high }).nodes).toEqual([1]);
  });
  it("scales a medium one up", () => {
    expect(lastJobUnder(tiered, { tier: medium }).cpus).toEqual([2]);
  });
  it("defers a low one, by the load", () => {
    expect(lastJobUnder(tiered, { tier: low }).starts[0]).toBeCloseTo(2 * HOUR + 1800 / 12);
  });
  it("leaves a job alone that is not at risk", () => {
    const job = lastJobUnder(tiered, { tier: critical, name: "other", user: "another" });
    expect(job.nodes).toEqual([0]);
  });
});

it("replicate copies a job at risk to another node, if it is idempotent", () => {
  expect(new Set(lastJobUnder(replicate, {}).nodes).size).toBe(2);
  expect(lastJobUnder(replicate, { idempotent: 0 }).nodes).toHaveLength(1);
});

it("requeue reruns only what the cluster ended, and retry anything three times", () => {
  const rows = [
    row(0, { outcome: "failed" }),
    row(1, { attempt: 1, outcome: "preempted" }),
    row(1, { attempt: 2 }),
  ];
  const attemptsUnder = (remedy: typeof retry) =>
    [0, 1].map((job) => play(rows, { remedy }).outcomes(job).length);
  expect([attemptsUnder(requeue), attemptsUnder(retry)]).toEqual([
    [1, 2],
    [4, 2],
  ]);
});

describe("standby", () => {
  const rows = [
    row("urgent", { tier: high, elapsedSeconds: 1000 }),
    row("lesser", { tier: low, elapsedSeconds: 5000 }),
  ];
  const outages = [{ node: 1, fromSeconds: 100, untilSeconds: 20_000 }];
  const endsUnder = (remedy: typeof standby) => {
    const { jobs, attempts } = play(rows, {
      ...{ remedy, schedule: SCHEDULES.priority, nodes: nodesOf(2, 1), seed: 1 },
      scenario: { faultTrace: { nodeCount: 2, spanSeconds: 1e6, outages } },
    }).simulation.engine.view;
    return [0, 1].map((job) => attempts.end[jobs.lastAttempt[job]]);
  };

  it("moves an urgent job at once, and the work that gave way resumes where it was", () => {
    expect(endsUnder(requeue)).toEqual([6000, 5000]);
    expect(endsUnder(standby)).toEqual([1100, 6000]);
  });

  it("is refused where the cluster places jobs", () => {
    const settings = { remedy: standby, scenario: { clusterPlaces: true } };
    expect(() => play(rows, settings)).toThrow(/needs a cluster that lets it place/);
  });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { JobState } from "../core/jobs.ts";
import type { NodeSpec } from "../core/nodes.ts";
import { TIER_CODES } from "../core/outcome.ts";
import type { SchedulePolicy } from "../core/policies.ts";
import { GIB, HOUR } from "../core/units.ts";
import { adaptive } from "../remedy/adaptive.ts";
import { type Job, type Played, play, repeat } from "./play.fixture.ts";

const RUNS = { numRuns: 40, seed: 7 };
const integer = (min: number, max: number) => fc.integer({ min, max });

/** Unequal nodes in two partitions, or a pool. */
const clusters: fc.Arbitrary<NodeSpec[]> = fc
  .array(fc.tuple(integer(4, 8), integer(8, 16), integer(0, 2)), { minLength: 1, maxLength: 12 })
  .map((shapes) =>
    shapes.map(([cpus, gib, gpus], index) => ({
      name: `n${index}`,
      partitions: [index % 3 === 0 ? "a" : "b"],
      ...{ cpus, memoryBytes: gib * GIB, gpus },
    })),
  );

/** Limits may be absent, generous or too short. Some jobs are gangs, and some wait for another. */
const workloads: fc.Arbitrary<Job[]> = fc
  .array(
    fc.record({
      submit: fc.oneof(fc.constant(0), integer(0, 3 * HOUR)),
      run: fc.oneof(integer(0, 20), integer(1, 2 * HOUR)),
      limitSeconds: fc.constantFrom(0, 60, HOUR, 3 * HOUR),
      cpus: fc.constantFrom(0.5, 1, 2, 4, 7, 12),
      memoryBytes: fc.constantFrom(0, GIB, 3 * GIB, 8 * GIB),
      gpus: fc.constantFrom(0, 0, 0, 1),
      nodeCount: fc.constantFrom(0, 0, 1, 2, 3),
      tier: fc.constantFrom(0, 1, 1, 1, 3),
      user: fc.constantFrom("ann", "bo"),
      queue: fc.constantFrom("", "", "a", "b"),
      copies: fc.constantFrom(1, 1, 4),
      follows: fc.constantFrom(false, false, false, true),
    }),
    { minLength: 1, maxLength: 30, size: "max" },
  )
  .map((kinds) =>
    kinds
      .flatMap(({ copies, ...job }) => Array.from({ length: copies }, () => job))
      .sort((one, other) => one.submit - other.submit)
      .map(({ follows, ...job }, index) => ({
        ...job,
        peakMemoryBytes: job.memoryBytes / 2 || GIB,
        after: follows && index > 0 ? `["${index >> 1}"]` : "",
      })),
  );

/** Adds up what each node holds, apart from the engine's own books. */
function expectWithinCapacity({ decisions, simulation }: Played): void {
  const { attempts, cluster } = simulation.engine.view;
  const amounts = { ...attempts, memoryBytes: attempts.packedMemoryBytes };
  const excesses = decisions.flatMap(({ at, placement }) =>
    placement.flatMap(({ node }) =>
      (["cpus", "memoryBytes", "gpus"] as const).filter((resource) => {
        let held = 0;
        for (const { attempt, at: start, placement: slices } of decisions) {
          if (start > at || attempts.end[attempt] <= at) continue;
          const share = slices.find((slice) => slice.node === node)?.share ?? 0;
          held += share * amounts[resource][attempt];
        }
        return held > cluster.nodes[node][resource] * (1 + 1e-6);
      }),
    ),
  );
  expect(excesses).toEqual([]);
}

function expectNoneLeftWaiting({ simulation }: Played): void {
  const { stateCounts } = simulation.engine.view;
  expect(stateCounts[JobState.waiting] + stateCounts[JobState.blocked]).toBe(0);
}

/** What every schedule must do. */
export function scheduleSuite(schedule: SchedulePolicy): void {
  test("starts every job that can fit, within capacity and each gang at once", () => {
    const property = fc.property(clusters, workloads, (nodes, jobs) => {
      const played = play(schedule, nodes, jobs);
      expectWithinCapacity(played);
      expectNoneLeftWaiting(played);
      const table = played.simulation.engine.view.jobs;
      const misplaced = played.decisions.filter(({ job, placement }) => {
        const count = nodes.length === 1 ? 1 : table.nodeCount[job] || placement.length;
        const whole = placement.reduce((sum, { share }) => sum + share, 0);
        return (
          new Set(placement.map(({ node }) => node)).size !== count || Math.abs(whole - 1) > 1e-6
        );
      });
      expect(misplaced).toEqual([]);
    });
    fc.assert(property, RUNS);
  });

  test("does the same while nodes crash and a remedy retries and resizes", () => {
    const property = fc.property(
      clusters,
      workloads,
      fc.boolean(),
      (nodes, jobs, clusterPlaces) => {
        const scenario = { crashEverySeconds: 8 * HOUR, undersizedShare: 0.5, clusterPlaces };
        const played = play(schedule, nodes, jobs, { scenario, remedy: adaptive });
        expectWithinCapacity(played);
        expect(played.simulation.engine.view.stateCounts[JobState.waiting]).toBe(0);
      },
    );
    fc.assert(property, { ...RUNS, numRuns: 20 });
  });

  test("gives the same schedule for the same seed", () => {
    const property = fc.property(clusters, workloads, integer(0, 99), (nodes, jobs, seed) => {
      const [one, other] = [1, 2].map(() => play(schedule, nodes, jobs, { seed }).starts);
      expect(one).toEqual(other);
    });
    fc.assert(property, { ...RUNS, numRuns: 8 });
  });

  test("lets a higher priority go first, however large or long it is", () => {
    const low = repeat(20, (index) => ({ submit: index, run: 100, limitSeconds: 2 * HOUR }));
    const urgent = { submit: 30, cpus: 4, run: 9000, limitSeconds: 9000, tier: TIER_CODES.high };
    const { starts } = play(schedule, 4, [
      { cpus: 4, run: 100, limitSeconds: 100 },
      ...low.map((job) => ({ ...job, submit: (job.submit ?? 0) + 1 })),
      urgent,
    ]);
    expect(starts.at(-1)).toBe(100);
  });

  test("kills nothing that outlives what was expected of it", () => {
    const jobs = repeat(12, (index) => ({ run: index < 8 ? 5 : 5000, limitSeconds: 60 }));
    const { stateCounts } = play(schedule, 2, jobs).simulation.engine.view;
    expect(stateCounts[JobState.completed]).toBe(12);
  });
}

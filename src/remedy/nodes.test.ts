import { describe, expect, it } from "vitest";
import { syntheticWorkload } from "../backend/simulated/synthetic.ts";
import { lossesOf } from "../commands/replay/remedies/losses.ts";
import type { SimulationSettings } from "../commands/replay/simulate.ts";
import { DAY, HOUR } from "../core/units.ts";
import { requeue } from "./baselines.ts";
import { nodesOf, play, row, sweep } from "./play.fixture.ts";

function replayed(settings: Partial<SimulationSettings>) {
  const history = syntheticWorkload("sweeps", 2000, 1);
  const played = play([], { history, nodes: nodesOf(32, 16), ...settings });
  return { ...played, ...lossesOf(played.simulation, 0, history.length) };
}

describe.each([false, true])("bad nodes, where the cluster places jobs: %s", (clusterPlaces) => {
  const scenario = { badNodeShare: 0.1, badSpellSeconds: DAY, clusterPlaces };

  it("are avoided, their victims complete, and they come back", () => {
    const [ours, theirs] = [replayed({ scenario }), replayed({ scenario, remedy: requeue })];
    expect(theirs.completed / theirs.savable).toBeLessThan(0.9);
    expect(ours.completed / ours.savable).toBeGreaterThan(0.99);
    expect(ours.decisions.filter(({ kind }) => kind === "trust")).not.toEqual([]);
  });

  it("no node is blamed for a broken sweep", () => {
    const broken = sweep(100, (job) => row(job, { outcome: "failed" }));
    const sound = sweep(100, (job) => row(`b${job}`, { name: "sound" }));
    const played = play([...sound, ...broken], {
      nodes: nodesOf(8, 2),
      scenario: { clusterPlaces },
    });
    expect(played.decisions.filter(({ kind }) => kind === "avoid")).toEqual([]);
  });
});

it("never more than a quarter of the nodes is avoided", () => {
  let [avoided, most] = [0, 0];
  replayed({
    scenario: { badNodeShare: 0.35 },
    onDecision({ kind }) {
      avoided += kind === "avoid" ? 1 : kind === "trust" ? -1 : 0;
      most = Math.max(most, avoided);
    },
  });
  expect(most).toBe(8);
});

it("with no faults, no node is avoided and next to nothing is added", () => {
  const [ours, theirs] = [replayed({}), replayed({ remedy: requeue })];
  expect(ours.completed).toBe(theirs.completed);
  expect(ours.cpuHours).toBeLessThan(1.01 * theirs.cpuHours);
});

it("where nodes often crash, urgent jobs that may run twice get a replica", () => {
  const scenario = { crashEverySeconds: 6 * HOUR, repairSeconds: 60, load: 0.2, urgentShare: 0.2 };
  const copies = (idempotentShare: number) =>
    replayed({ scenario: { ...scenario, idempotentShare } }).withCode("replica").length;
  expect([copies(0), copies(1) > 0]).toEqual([0, true]);
});

it("--budget caps what retries add", () => {
  const scenario = { crashEverySeconds: 6 * HOUR };
  const addedHours = (budget?: { cpuSeconds: number }) => {
    const { attempts } = replayed({ scenario, budget }).simulation.engine.view;
    return [...attempts.previous.subarray(0, attempts.count).keys()]
      .filter((attempt) => attempts.previous[attempt] >= 0)
      .reduce(
        (sum, at) => sum + (attempts.cpus[at] * (attempts.end[at] - attempts.start[at])) / HOUR,
        0,
      );
  };
  expect(addedHours()).toBeGreaterThan(200);
  expect(addedHours({ cpuSeconds: 100 * HOUR })).toBeGreaterThan(0);
  expect(addedHours({ cpuSeconds: 100 * HOUR })).toBeLessThanOrEqual(100);
});

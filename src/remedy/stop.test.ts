import { describe, expect, test } from "vitest";
import type { HistoryRow } from "../core/history-rows.ts";
import type { Outcome } from "../core/outcome.ts";
import type { RemedyPolicy } from "../core/policies.ts";
import { explain } from "../core/reason.ts";
import { HOUR, MINUTE } from "../core/units.ts";
import { steady } from "../forecast/histories.fixture.ts";
import { grace } from "./grace.ts";
import { nodesOf, play } from "./play.fixture.ts";
import { stop } from "./stop.ts";

/** One job in five hangs for an hour and then ends so; the rest complete in minutes. */
function hanging(outcome: Outcome, name = "sweep"): HistoryRow[] {
  return steady(1500, (_, random) =>
    random.chance(0.2)
      ? { name, outcome, elapsedSeconds: HOUR }
      : { name: "sweep", elapsedSeconds: 100 + random.below(100) },
  );
}

function stopsIn(rows: HistoryRow[], remedy: RemedyPolicy, parameters = {}) {
  const played = play(rows, { remedy, parameters, nodes: nodesOf(1, 1000) });
  const stopped = rows.filter((_, job) => played.outcomes(job).includes("stopped"));
  const wrong = stopped.filter(({ outcome }) => outcome === "completed");
  return { ...played, stopped: stopped.length, wrong: wrong.length };
}

describe("stop", () => {
  test("ends most jobs that hang, spares a few to check itself, and reruns none", () => {
    const rows = hanging("failed");
    const hung = rows.filter(({ outcome }) => outcome === "failed").length;
    const { stopped, wrong, outcomes, withCode } = stopsIn(rows, stop);
    expect(stopped).toBeGreaterThan(0.7 * hung);
    expect(stopped).toBeLessThan(hung);
    expect(wrong).toBe(0);
    expect(outcomes()).toHaveLength(rows.length);
    expect(explain(withCode("doomed")[0].reason)).toMatch(/^after .+, its chance of failing is/);
  });

  test("takes a likely cancel for no reason to stop, unless it is told to", () => {
    expect(stopsIn(hanging("cancelled"), stop).stopped).toBe(0);
    expect(stopsIn(hanging("cancelled"), stop, { "stop-cancels": "1" }).stopped).toBeGreaterThan(0);
  });

  test("stops next to nothing where long jobs complete as often as not", () => {
    const rows = hanging("failed").map(
      (row, job): HistoryRow => (job % 2 ? { ...row, outcome: "completed" } : row),
    );
    expect(stopsIn(rows, stop).stopped).toBeLessThan(0.01 * rows.length);
  });

  test("backs off once the long jobs begin to complete", () => {
    const rows = hanging("failed").map(
      (row, job): HistoryRow => (job > 500 ? { ...row, outcome: "completed" } : row),
    );
    const { wrong, outcomes } = stopsIn(rows, stop);
    expect(wrong).toBeLessThan(0.03 * rows.length);
    expect(outcomes().slice(-500)).not.toContain("stopped");
  });

  test("stops nothing on a budget of 0", () => {
    expect(stopsIn(hanging("failed"), stop, { "wrong-stops": "0" }).stopped).toBe(0);
  });
});

describe("grace", () => {
  test("stops a job that is forecast to fail, at the age that it is given", () => {
    const { stopped, wrong, simulation, outcomes } = stopsIn(hanging("failed", "bad"), grace, {
      grace: "20m",
    });
    const { start, end } = simulation.engine.view.attempts;
    const ages = outcomes().flatMap((outcome, at) =>
      outcome === "stopped" ? [end[at] - start[at]] : [],
    );
    expect(stopped).toBeGreaterThan(200);
    expect(wrong).toBe(0);
    expect(new Set(ages)).toEqual(new Set([20 * MINUTE]));
  });

  test("finds for itself a period that the sound jobs of a bad name do not outlast", () => {
    const rows = steady(2000, (_, random) =>
      random.chance(0.75)
        ? { name: "bad", outcome: "failed", elapsedSeconds: 2 * HOUR }
        : { name: "bad", elapsedSeconds: 28 * MINUTE },
    );
    const { stopped, wrong } = stopsIn(rows, grace);
    expect(stopped).toBeGreaterThan(500);
    expect(wrong).toBeLessThanOrEqual(0.01 * rows.length);
  });

  test("leaves alone a job that is forecast to be cancelled", () => {
    expect(stopsIn(hanging("cancelled", "service"), grace, { grace: "20m" }).stopped).toBe(0);
  });
});

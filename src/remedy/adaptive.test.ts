import { describe, expect, it } from "vitest";
import { explain } from "../core/reason.ts";
import { HOUR, MIB } from "../core/units.ts";
import { double } from "./baselines.ts";
import { needing, nodesOf, play, row, sweep } from "./play.fixture.ts";

const failures = (outcomes: string[]) =>
  outcomes.filter((outcome) => outcome !== "completed").length;

describe("too little memory or time", () => {
  it("completes 60 undersized siblings with at most 10 failures, where doubling takes 120", () => {
    const rows = sweep(60, (job) => needing(job, 300));
    const played = play(rows);
    expect(played.count("completed")).toBe(60);
    expect(failures(played.outcomes())).toBeLessThanOrEqual(10);
    expect(failures(play(rows, { remedy: double }).outcomes())).toBe(120);
  });

  it("brings raised siblings back down to what they need", () => {
    const { attempts } = play(sweep(60, (job) => needing(job, 300))).simulation.engine.view;
    expect(attempts.memoryBytes[attempts.count - 1] / MIB).toBeLessThan(400);
  });

  it("lowers no raised sibling to what a single completion needed", () => {
    const needs = [45, 50, 110, 150, 160, 170];
    const rows = sweep(needs.length, (job) =>
      needing(job, needs[job]).map((attempt) =>
        attempt.outcome === "completed" ? { ...attempt, elapsedSeconds: 100 + 5 * job } : attempt,
      ),
    );
    const played = play(rows, { nodes: nodesOf(1, 2) });
    expect(played.count("completed")).toBe(6);
    expect([played.outcomes(4), played.outcomes(5)]).toEqual([["completed"], ["completed"]]);
  });

  it("lets no outlier inflate its siblings, even if it comes first", () => {
    const played = play(sweep(60, (job) => needing(job, job === 0 ? 700 : 50)));
    expect(played.count("completed")).toBe(60);
    expect(played.withCode("sibling-size")).toEqual([]);
  });

  it("sizes a raised sweep for its many and not for its one outlier", () => {
    const played = play(sweep(100, (job) => needing(job, job === 10 ? 780 : 150)));
    const { attempts } = played.simulation.engine.view;
    expect(played.count("completed")).toBe(100);
    expect(
      Math.max(...Array.from(attempts.memoryBytes).slice(40, attempts.count)) / MIB,
    ).toBeLessThan(200);
  });

  it("stops at eight times the memory, and names the setting", () => {
    const played = play(needing(0, 900));
    expect(played.count("failed")).toBe(1);
    expect(explain(played.withCode("memory-ceiling")[0].reason)).toMatch(/800M.*maxMemory/);
  });

  it("stops at the largest node", () => {
    const played = play(needing(0, 700), { nodes: nodesOf(2, 1, 500 * MIB) });
    expect(explain(played.withCode("memory-ceiling")[0].reason)).toMatch(/500M.*cluster/);
  });

  it("gives more time, up to four times the request", () => {
    const late = (job: number, seconds: number) => [
      row(job, { name: `${job}`, attempt: 1, limitSeconds: 100, outcome: "timeout" }),
      row(job, { name: `${job}`, attempt: 2, limitSeconds: HOUR, elapsedSeconds: seconds }),
    ];
    const played = play([...late(0, 390), ...late(1, 410)]);
    expect(played.outcomes(0).at(-1)).toBe("completed");
    expect(played.outcomes(1).at(-1)).toBe("timeout");
  });

  it("continues a job with checkpoints at the same limit, under a cap of its own", () => {
    const rows = [
      row(0, { attempt: 1, limitSeconds: 100, outcome: "timeout" }),
      row(0, { attempt: 2, limitSeconds: HOUR, elapsedSeconds: 350 }),
    ];
    const scenario = { checkpointShare: 1 };
    const played = play(rows, { scenario });
    expect(played.outcomes()).toEqual(["timeout", "timeout", "timeout", "completed"]);
    expect(played.simulation.engine.view.now).toBe(350);
    expect(play(rows, { scenario, parameters: { continuations: "2" } }).count("failed")).toBe(1);
  });
});

describe("a program's own error", () => {
  it("is not retried", () => {
    expect(play([row(0, { outcome: "failed" })]).outcomes()).toEqual(["failed"]);
  });

  it("runs at most 40 of 500 jobs that all fail, spread to the last", () => {
    const played = play(sweep(500, (job) => row(job, { outcome: "failed" })));
    expect(played.outcomes().length).toBeLessThanOrEqual(40);
    expect(played.count("held")).toBe(500 - played.outcomes().length);
    expect(played.outcomes(499)).toEqual(["failed"]);
  });

  it("runs a sweep to its end when only the first 30 fail", () => {
    const played = play(
      sweep(500, (job) => row(job, { outcome: job < 30 ? "failed" : "completed" })),
    );
    expect([played.count("failed"), played.count("completed")]).toEqual([30, 470]);
  });

  it("stops no job that it placed itself, though the news of its start is late", () => {
    const rows = sweep(500, (job) => row(job, { outcome: job < 30 ? "failed" : "completed" }));
    const played = play(rows, { scenario: { reports: { lateSeconds: 90 } } });
    expect(played.withCode("broken-sweep").map(({ kind }) => kind)).toContain("hold");
    expect(played.outcomes()).toHaveLength(500);
  });

  it("holds no other sweep", () => {
    const broken = sweep(100, (job) => row(job, { outcome: "failed" }));
    const sound = sweep(100, (job) => row(`b${job}`, { name: "sound" }));
    expect(play([...broken, ...sound]).count("completed")).toBe(100);
  });
});

describe("an interruption", () => {
  const interrupted = (times: number) => [
    ...sweep(times, (attempt) =>
      row(0, { attempt, outcome: "preempted", elapsedSeconds: 1, memoryBytes: MIB }),
    ),
    row(0, { attempt: times, memoryBytes: MIB }),
  ];

  it("is rerun at the same size, at once and then after longer and longer", () => {
    const { attempts } = play(interrupted(4)).simulation.engine.view;
    expect(Array.from(attempts.start).slice(0, 5)).toEqual([0, 1, 6, 16, 36]);
    expect(attempts.memoryBytes[4]).toBe(MIB);
  });

  it("has a cap of its own", () => {
    expect(play(interrupted(4), { parameters: { requeues: "3" } }).count("failed")).toBe(1);
  });
});

describe("a rerun that succeeds in a sliver of the time", () => {
  const rows = (seconds: number) => [
    row("a", { attempt: 1, outcome: "node-failure", elapsedSeconds: HOUR }),
    row("a", { attempt: 2, elapsedSeconds: seconds }),
    row("b", { after: '["a"]' }),
  ];

  it("is flagged, and its dependants are held", () => {
    const played = play(rows(2));
    expect(played.withCode("half-written")).toHaveLength(1);
    expect(played.count("held")).toBe(1);
  });

  it("is believed if it took long, or if the job saves checkpoints", () => {
    expect(play(rows(HOUR)).count("completed")).toBe(2);
    expect(play(rows(2), { scenario: { checkpointShare: 1 } }).count("completed")).toBe(2);
  });
});

import { expect, test } from "vitest";
import { GIB, HOUR } from "../../core/units.ts";
import { type Run, repeat, reportOf } from "./histories.fixture.ts";

const changesOf = (...runs: (Run | Run[])[]) => reportOf(runs.flat()).changes;
const saying = (text: string) => expect.stringContaining(text);

test("a memory kill is cured with what its siblings needed, or else with double", () => {
  const killed = { outcome: "out-of-memory", memoryBytes: 4 * GIB, cpus: 2 } as const;
  expect(
    changesOf(repeat(3, killed), { memoryBytes: 16 * GIB, peakMemoryBytes: 10 * GIB }),
  ).toMatchObject([
    { kind: "more-memory", action: "Ask for 12G.", saved: { cpuHours: 6 }, isUpperBound: false },
  ]);
  expect(changesOf(killed)[0].action).toContain("try 8G");
});

test("a request is lowered only on enough runs, and never where memory has run out", () => {
  const roomy = { memoryBytes: 64 * GIB, peakMemoryBytes: 5 * GIB };
  expect(changesOf(repeat(3, roomy))).toMatchObject([
    { kind: "less-memory", action: "Ask for 6G.", saved: { memoryGibHours: 3 * 58 } },
  ]);
  expect(changesOf(repeat(2, roomy))).toEqual([]);
  expect(changesOf(repeat(3, { ...roomy, nodeCount: 2 }))).toEqual([]);
  expect(changesOf(repeat(3, { ...roomy, hours: 0.001 }))).toEqual([]);
  const kinds = changesOf(repeat(3, roomy), { outcome: "out-of-memory" }).map(({ kind }) => kind);
  expect(kinds).toEqual(["more-memory"]);
});

test("idle CPUs are a sure saving only for work that never used more than one", () => {
  expect(changesOf(repeat(3, { cpus: 8, cpuSeconds: HOUR }))).toMatchObject([
    { kind: "fewer-cpus", action: "Ask for 1.", saved: { cpuHours: 21 }, isUpperBound: false },
  ]);
  expect(changesOf(repeat(3, { cpus: 8, cpuSeconds: 3 * HOUR }))).toMatchObject([
    { action: saying("Ask for 4"), isUpperBound: true },
  ]);
});

test("a failure at the limit is a timeout, in a log with no word for one", () => {
  const runs = repeat(2, { outcome: "failed", hours: 2, limitSeconds: 2 * HOUR });
  const { changes, endedAtLimit } = reportOf([...runs, { hours: 5 }]);
  expect(changes).toMatchObject([{ kind: "more-time", action: "Ask for 6h." }]);
  expect(endedAtLimit.cpuHours).toBe(4);
  expect(changesOf(repeat(3, { outcome: "failed", hours: 4 }))[0].evidence).toContain(
    "like a time limit",
  );
});

test("the first failure is never counted as a saving", () => {
  expect(changesOf({ outcome: "failed" })).toEqual([]);
  expect(changesOf(repeat(10, { outcome: "failed", at: 0 }))).toMatchObject([
    { kind: "fix-errors", title: saying("Try one run"), saved: { cpuHours: 9 } },
  ]);
  const retries = repeat(4, (index) => ({ job: "a", attempt: index + 1, outcome: "failed" }));
  expect(changesOf(retries)).toMatchObject([
    { kind: "stop-resubmitting", saved: { cpuHours: 3 }, isUpperBound: false },
  ]);
});

test("a checkpoint saves whole hours, and a hidden failure is its own change", () => {
  expect(
    changesOf({ outcome: "preempted", hours: 3.5 }, { hiddenFailure: 1, name: "quiet" }),
  ).toMatchObject([
    { kind: "checkpoint", saved: { cpuHours: 3 } },
    { kind: "expose-failures", exampleJobs: ["2"] },
  ]);
});

test("trouble under many names is one change for their owner", () => {
  const changes = changesOf(
    repeat(20, (index) => ({ name: `sample-${index}`, outcome: "timeout" })),
    repeat(12, (index) => ({ user: "bob", name: `step-${index % 4}`, outcome: "timeout" })),
  );
  expect(changes[0]).toMatchObject({ saved: { cpuHours: 20 }, evidence: saying("20 names") });
  expect(changes[0].workload).toEqual({ user: "ada" });
  expect(changes.slice(1).map(({ workload }) => workload?.name)).toEqual(
    [0, 1, 2, 3].map((step) => `step-${step}`),
  );
});

test("endings that may be deliberate need to be much larger to take a place", () => {
  const kills = repeat(5, (index) => ({ user: `u${index}`, outcome: "out-of-memory", hours: 10 }));
  const kinds = (hours: number) =>
    changesOf(kills, { outcome: "cancelled", hours }).map(({ kind }) => kind);
  expect(kinds(100)).not.toContain("review-cancels");
  expect(kinds(1000)[0]).toBe("review-cancels");
});

test("with prices, changes rank by money", () => {
  const runs: Run[] = [
    { name: "wide", cpus: 32, outcome: "out-of-memory" },
    { name: "gpu", gpus: 1, outcome: "out-of-memory" },
  ];
  const names = (rates: object) =>
    reportOf(runs, rates).changes.map(({ workload }) => workload?.name);
  expect(names({})).toEqual(["wide", "gpu"]);
  expect(names({ gpuPrice: 2 })).toEqual(["gpu", "wide"]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { historyOfRows } from "../../core/history-rows.ts";
import { Random } from "../../core/random.ts";
import { GIB, HOUR } from "../../core/units.ts";
import { analyseHistory } from "./analyse.ts";
import { MEASURES } from "./books.ts";
import { anyRuns, repeat, reportOf } from "./histories.fixture.ts";
import { parsePeriods } from "./periods.ts";

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

test("hours, money and energy go by outcome, with timeouts and cancels apart", () => {
  const { totals, byOutcome } = reportOf(
    [
      { hours: 2, cpus: 4, gpus: 1, memoryBytes: 8 * GIB, outcome: "out-of-memory" },
      { hours: 3, outcome: "failed" },
      { hours: 5, outcome: "timeout" },
      { hours: 7, outcome: "cancelled" },
      { hours: 11 },
    ],
    { cpuPrice: 0.5, gpuPrice: 3, cpuWatts: 10, gpuWatts: 300 },
  );
  expect(byOutcome["out-of-memory"]).toEqual({
    ...{ attempts: 1, runHours: 2, cpuHours: 8, gpuHours: 2, memoryGibHours: 16 },
    ...{ cost: 10, energyKwh: 0.68 },
  });
  const { failed, timedOut, cancelled, completed } = totals;
  expect([failed, timedOut, cancelled, completed].map((one) => one.cpuHours)).toEqual([
    11, 5, 7, 11,
  ]);
});

test("CPU hours are those of the allocation, where it differs from the request", () => {
  const rows = [HOUR, HOUR, undefined].map((end, job) => ({
    job: `${job}`,
    cpus: 1,
    start: 0,
    end,
  }));
  const extra = (name: string, values: number[]) =>
    ({ name, known: "afterwards", values: Float64Array.from(values) }) as const;
  const extras = [
    extra("allocated_cpus", [32, NaN, NaN]),
    extra("allocated_cpu_seconds", [NaN, NaN, 5 * HOUR]),
  ];
  expect(analyseHistory(historyOfRows(rows, { extras })).totals.all.cpuHours).toBe(38);
});

test("it goes by the best measure that the history has, and refuses one that it lacks", () => {
  expect(reportOf(repeat(20, {})).measure).toBe("cpuHours");
  expect(reportOf(repeat(20, { cpus: undefined })).measure).toBe("runHours");
  expect(reportOf([{}, ...repeat(20, { end: undefined })]).measure).toBe("attempts");
  expect(() => reportOf([{}], { measure: "gpuHours" })).toThrow(/--measure/);
});

test("every breakdown adds up to the whole, and no hour is saved twice", () => {
  const property = fc.property(anyRuns, (runs) => {
    const { totals, by, overTime, changeTotals, changes } = reportOf(runs, { top: 2 });
    for (const measure of MEASURES) {
      const whole = totals.all[measure];
      for (const { groups, others } of Object.values(by).filter(Boolean)) {
        const parts = [...groups, ...(others ? [others] : [])];
        expect(sum(parts.map((part) => part.totals.all[measure]))).toBeCloseTo(whole);
      }
      const binned = overTime?.bins.flatMap((bin) => Object.values(bin.byOutcome)) ?? [];
      expect(sum(binned.map((amount) => amount[measure]))).toBeCloseTo(whole);
      if (measure === "attempts") continue;
      expect(sum(changeTotals.map(({ saved }) => saved[measure]))).toBeLessThanOrEqual(
        whole + 1e-6,
      );
    }
    expect(changes.length).toBeLessThanOrEqual(5);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a run's hours fall in the bins in which they were spent", () => {
  const { overTime } = reportOf([{ at: 0.5, hours: 80, cpus: 2 }]);
  const hours = overTime?.bins.map((bin) => bin.byOutcome.completed?.cpuHours);
  expect(overTime?.binSeconds).toBe(HOUR);
  expect(hours).toEqual([1, ...new Array(79).fill(2), 1].map((value) => expect.closeTo(value)));
});

test("requested against used counts completed runs alone", () => {
  const asked = { memoryBytes: 10 * GIB, limitSeconds: 4 * HOUR };
  const { memory, time } = reportOf([
    { ...asked, peakMemoryBytes: GIB },
    { ...asked, peakMemoryBytes: 10 * GIB, name: "tight" },
    { ...asked, peakMemoryBytes: GIB, outcome: "failed" },
  ]).requests;
  expect(memory).toMatchObject({ attempts: 2, requested: 20, used: 11 });
  expect(memory?.histogram).toEqual([1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0]);
  expect(memory?.mostUnused.map(({ workload }) => workload.name)).toEqual(["work"]);
  expect(time).toMatchObject({ requested: 8, used: 2 });
});

test("a chain is the same failure, submitted again after it was there to be seen", () => {
  const failed = { outcome: "failed", exitCode: 1 } as const;
  const count = (runs: Parameters<typeof reportOf>[0]) =>
    reportOf(runs).chains.failures.resubmitted.attempts;
  expect(count(repeat(4, failed))).toBe(3);
  expect(count(repeat(4, { ...failed, at: 0 }))).toBe(0);
  expect(count([failed, {}, failed])).toBe(0);
  expect(count([failed, { ...failed, exitCode: 2 }])).toBe(0);
  expect(count([failed, { ...failed, user: "bob" }])).toBe(0);
  expect(count([failed, { ...failed, at: 200 }])).toBe(0);
  expect(count([{ ...failed, job: "a" }, {}, { ...failed, job: "a" }])).toBe(1);
  expect(reportOf(repeat(3, { outcome: "timeout" })).chains).toMatchObject({
    failures: { count: 0 },
    timeouts: { count: 1 },
  });
});

test("a comparison tells a real change from noise", () => {
  const verdict = (seed: number, laterChance: number) => {
    const random = new Random(seed);
    const runs = repeat(1000, (index) => ({
      outcome: random.chance(index < 500 ? 0.3 : laterChance) ? "failed" : "completed",
    }));
    const { comparison } = reportOf(runs, { periods: parsePeriods("500h", false, {}) });
    expect(comparison?.before.totals.all.attempts).toBe(500);
    return comparison?.differences.find((one) => one.indicator === "failedShare")?.verdict;
  };
  expect([verdict(1, 0.1), verdict(1, 0.5)]).toEqual(["better", "worse"]);
  const unchanged = Array.from({ length: 40 }, (_, seed) => verdict(seed, 0.3));
  expect(unchanged.filter((one) => one !== "within the noise").length).toBeLessThanOrEqual(4);
  const few = reportOf(repeat(6, { outcome: "failed" }), {
    periods: parsePeriods("3h", false, {}),
  });
  expect(few.comparison?.differences[0].verdict).toBe("too few attempts");
});

test("periods that make no sense are refused", () => {
  expect(parsePeriods("..1h, 2h..3h", false, {})).toEqual([
    { from: -Infinity, to: HOUR },
    { from: 2 * HOUR, to: 3 * HOUR },
  ]);
  for (const text of ["", "1h..2h", "1h..3h,2h..4h", "soon", "2024-03-01"]) {
    expect(() => parsePeriods(text, false, {}), text).toThrow(/--compare/);
  }
  expect(() => reportOf([{}], { periods: parsePeriods("9h", false, {}) })).toThrow(/second period/);
});

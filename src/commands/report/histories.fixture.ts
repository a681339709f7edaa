import fc from "fast-check";
import { type HistoryRow, historyOfRows } from "../../core/history-rows.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import { DAY, GIB, HOUR } from "../../core/units.ts";
import { type AnalysisOptions, analyseHistory } from "./analyse.ts";
import type { Report } from "./report.ts";

/** Times are hours. By default each run starts when it is submitted, after the one before. */
export type Run = Partial<HistoryRow> & { at?: number; hours?: number };

export const repeat = (count: number, run: Run | ((index: number) => Run)): Run[] =>
  Array.from({ length: count }, (_, index) => (typeof run === "function" ? run(index) : run));

export function reportOf(runs: readonly Run[], options: AnalysisOptions = {}): Report {
  let clock = 0;
  const rows = runs.map(({ at = clock, hours = 1, ...row }, index): HistoryRow => {
    clock = at + hours;
    const times = { submit: at * HOUR, start: at * HOUR, end: clock * HOUR };
    const usual = { user: "ada", name: "work", cpus: 1, outcome: "completed" as const };
    return { job: String(index + 1), ...usual, ...times, ...row };
  });
  const counts = { rows: rows.length, attempts: rows.length, jobs: rows.length, evidenceRows: 0 };
  const reading = { ...counts, sources: [], leftOut: [], notes: [] };
  return { ...analyseHistory(historyOfRows(rows), options), reading };
}

const orUnknown = <Value>(known: fc.Arbitrary<Value>) => fc.option(known, { nil: undefined });
const label = (count: number) => orUnknown(fc.nat(count).map((index) => `x${index}`));

/** Any outcomes and sizes, with any column unknown in any row. */
export const anyRuns: fc.Arbitrary<Run[]> = fc.array(
  fc.record(
    {
      at: fc.nat(500),
      hours: fc.nat(300).map((tenths) => tenths / 10),
      outcome: fc.constantFrom(...OUTCOMES),
      ...{ user: label(2), name: label(8), queue: label(2), nodes: label(3) },
      ...{ submit: fc.constant(undefined), end: fc.constant(undefined) },
      cpus: orUnknown(fc.nat(64)),
      gpus: fc.nat(2),
      memoryBytes: fc.nat(64).map((gib) => gib * GIB),
      peakMemoryBytes: fc.nat(64).map((gib) => gib * GIB),
      cpuSeconds: fc.nat(DAY),
      limitSeconds: fc.nat(DAY),
      hiddenFailure: fc.nat(1),
    },
    { requiredKeys: ["at", "hours", "outcome", "cpus"] },
  ),
  { maxLength: 80, size: "max" },
);

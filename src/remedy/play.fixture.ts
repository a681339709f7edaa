import { Simulation, type SimulationSettings } from "../commands/replay/simulate.ts";
import type { Decision } from "../core/decisions.ts";
import { type HistoryRow, historyOfRows } from "../core/history-rows.ts";
import { JOB_STATES, type JobState } from "../core/jobs.ts";
import type { NodeSpec } from "../core/nodes.ts";
import { OUTCOMES, type Outcome } from "../core/outcome.ts";
import { GIB, MIB } from "../core/units.ts";
import { createForecaster } from "../forecast/forecasters.ts";
import { SCHEDULES } from "../schedule/schedules.ts";
import { adaptive } from "./adaptive.ts";

export function nodesOf(count: number, cpus: number, memoryBytes = 64 * GIB): NodeSpec[] {
  return Array.from({ length: count }, (_, node) => ({
    name: `n${node}`,
    cpus,
    memoryBytes,
    gpus: 0,
  }));
}

export function row(job: string | number, given: Partial<HistoryRow> = {}): HistoryRow {
  return {
    job: String(job),
    name: "sweep",
    submit: 0,
    elapsedSeconds: 100,
    outcome: "completed",
    ...given,
  };
}

export function sweep(
  count: number,
  rowsOf: (job: number) => HistoryRow | HistoryRow[],
): HistoryRow[] {
  return Array.from({ length: count }, (_, job) => rowsOf(job)).flat();
}

/** The record of a job that asks for 100M and is shown to need more. */
export function needing(job: number, megabytes: number): HistoryRow[] {
  const peakMemoryBytes = megabytes * MIB;
  if (megabytes <= 100) return [row(job, { memoryBytes: 100 * MIB, peakMemoryBytes })];
  return [
    row(job, { attempt: 1, memoryBytes: 100 * MIB, outcome: "out-of-memory", elapsedSeconds: 10 }),
    row(job, { attempt: 2, memoryBytes: 16 * GIB, peakMemoryBytes }),
  ];
}

export interface Played {
  simulation: Simulation;
  decisions: Decision[];
  count(state: JobState): number;
  /** The outcomes of one job's attempts, or of all. */
  outcomes(job?: number): Outcome[];
  withCode(code: string): Decision[];
}

/** Replays rows to their end: by default under `adaptive` and `easy`, on four slots. */
export function play(rows: HistoryRow[], settings: Partial<SimulationSettings> = {}): Played {
  const decisions: Decision[] = [];
  const simulation = new Simulation({
    history: historyOfRows(rows),
    nodes: nodesOf(1, 4),
    forecaster: createForecaster("last"),
    schedule: SCHEDULES.easy,
    remedy: adaptive,
    onDecision: (decision) => decisions.push(decision),
    ...settings,
  }).run();
  const { attempts, stateCounts } = simulation.engine.view;
  return {
    simulation,
    decisions,
    count: (state) => stateCounts[JOB_STATES.indexOf(state)],
    outcomes: (job) =>
      Array.from({ length: attempts.count }, (_, attempt) => attempt)
        .filter((attempt) => job === undefined || attempts.job[attempt] === job)
        .map((attempt) => OUTCOMES[attempts.outcome[attempt]]),
    withCode: (code) => decisions.filter(({ reason }) => reason.code === code),
  };
}

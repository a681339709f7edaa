import { Simulation, type SimulationSettings } from "../commands/replay/simulate.ts";
import type { Start } from "../core/decisions.ts";
import { type HistoryRow, historyOfRows } from "../core/history-rows.ts";
import type { NodeSpec } from "../core/nodes.ts";
import type { SchedulePolicy } from "../core/policies.ts";
import { LastForecaster } from "../forecast/last.ts";

export type Job = Omit<HistoryRow, "job"> & { job?: string; run: number };

const pool = (cpus: number): NodeSpec[] => [{ name: "pool", cpus, memoryBytes: Infinity, gpus: 0 }];

export interface Played {
  /** Each job's first start, and the code of its reason, in the order in which they were given. */
  starts: number[];
  reasons: string[];
  decisions: (Start & { at: number })[];
  lastEnd: number;
  simulation: Simulation;
}

/** Jobs arrive at 0, take one CPU and complete, unless they say otherwise. */
export function play(
  schedule: SchedulePolicy,
  nodes: number | readonly NodeSpec[],
  jobs: readonly Job[],
  settings: Partial<SimulationSettings> = {},
): Played {
  const history = historyOfRows(
    jobs.map(({ run, ...job }, index) => ({
      ...{ job: String(index), submit: 0, cpus: 1, outcome: "completed", elapsedSeconds: run },
      ...job,
    })),
  );
  const starts = jobs.map(() => NaN);
  const reasons = jobs.map(() => "");
  const decisions: Played["decisions"] = [];
  const simulation: Simulation = new Simulation({
    ...{ history, schedule, forecaster: new LastForecaster(), ...settings },
    nodes: typeof nodes === "number" ? pool(nodes) : nodes,
    onDecision(decision) {
      if (decision.kind !== "start") return;
      const [row, at] = [simulation.rowOf(decision.job), simulation.engine.view.now];
      decisions.push({ ...decision, at });
      if (Number.isNaN(starts[row])) [starts[row], reasons[row]] = [at, decision.reason.code];
    },
  });
  const { attempts } = simulation.run().engine.view;
  const lastEnd = Array.from(attempts.end).reduce((last, end) => Math.max(last, end), 0);
  return { starts, reasons, decisions, lastEnd, simulation };
}

export const repeat = (count: number, jobAt: (index: number) => Job): Job[] =>
  Array.from({ length: count }, (_, index) => jobAt(index));

import type { History } from "../../core/history.ts";
import type { JobId } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import type { SchedulePolicy } from "../../core/policies.ts";
import { LastForecaster } from "../../forecast/last.ts";
import { totalOf } from "../capacity.ts";
import { runTimeForecaster } from "../replay/forecaster.ts";
import { Simulation } from "../replay/simulate.ts";
import { groupWaits } from "../replay/wait-groups.ts";
import { sampleOf, type WaitMeasures } from "../replay/waits.ts";

/** What `replay` would set up for this schedule, with no remedy. */
export function simulationOf(
  history: History,
  nodes: readonly NodeSpec[],
  schedule: SchedulePolicy,
): Simulation {
  const countsMemory = totalOf(nodes).memoryBytes < Infinity;
  const forecaster = countsMemory ? new LastForecaster() : runTimeForecaster();
  return new Simulation({ history, nodes, schedule, forecaster });
}

/** The waits of the jobs from this one on, in a simulation that has ended. */
export function waitsFrom({ engine: { view } }: Simulation, firstJob: JobId): WaitMeasures {
  return groupWaits(view, sampleOf(view, firstJob, view.jobs.count, true)).all;
}

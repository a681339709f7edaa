import { runTimeForecaster } from "../../dist/commands/replay/forecaster.js";
import { Simulation } from "../../dist/commands/replay/simulate.js";
import { groupWaits, type WaitGroups } from "../../dist/commands/replay/wait-groups.js";
import { sampleOf } from "../../dist/commands/replay/waits.js";
import type { History } from "../../dist/core/history.js";
import type { NodeSpec } from "../../dist/core/nodes.js";
import type { SchedulePolicy } from "../../dist/core/policies.js";
import { Random } from "../../dist/core/random.js";

export function pool(cpus: number): NodeSpec[] {
  return [{ name: "pool", cpus, memoryBytes: Infinity, gpus: 0 }];
}

/** The waits of a history on one pool of the size that it states. */
export function play(history: History, schedule: SchedulePolicy): WaitGroups {
  const forecaster = runTimeForecaster();
  const nodes = pool(history.capacity.cpus ?? NaN);
  const { view } = new Simulation({ history, nodes, schedule, forecaster }).run().engine;
  return groupWaits(view, sampleOf(view, 0, view.jobs.count, false));
}

/** Each job arrives up to a minute later, in the same order. It shows what is down to chance. */
export function perturbed(history: History, seed: number): History {
  const random = new Random(seed);
  let latest = -Infinity;
  const submit = history.submit.map((time) => {
    latest = Math.max(latest, time + random.below(61));
    return latest;
  });
  return { ...history, submit };
}

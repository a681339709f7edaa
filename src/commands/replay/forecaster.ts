import { Dictionary } from "../../core/dictionary.ts";
import type { Forecaster } from "../../core/forecaster.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import type { View } from "../../core/policies.ts";
import { RunTimeOdds } from "../../forecast/run-time-odds.ts";
import { SCHEDULES } from "../../schedule/schedules.ts";
import { totalOf } from "../capacity.ts";

/** Answers nothing, and so spends nothing on learning. */
function idleForecaster(): Forecaster {
  const unknown = (): number => NaN;
  return {
    labels: new Dictionary(),
    follow(): void {},
    failureChance: unknown,
    failureChanceAtAge: unknown,
    cancelChanceAtAge: unknown,
    cause: () => "unknown",
    runSeconds: unknown,
    runTimes(): void {},
    memoryBytes: unknown,
    evidence: () => 0,
    reasons: () => [],
  };
}

/** Answers only about run times, and just as every full forecaster does. */
export function runTimeForecaster(odds: RunTimeOdds = new RunTimeOdds()): Forecaster {
  let view: View;
  return {
    ...idleForecaster(),
    follow(followed): void {
      view = followed;
    },
    started: (attempt) => odds.started(view, attempt),
    ended(attempt): void {
      if (view.attempts.hasRun[attempt]) odds.ended(view, attempt);
    },
    runTimes: (job, times) => odds.foresee(view, job, times),
  };
}

export interface Askers {
  readonly schedule: string;
  readonly remedy: string;
  readonly nodes: readonly NodeSpec[];
  readonly model?: string;
  readonly seed: number;
}

/** The cheapest forecaster that gives these policies all the answers that they will ask for. */
export async function forecasterFor(askers: Askers): Promise<Forecaster> {
  const { schedule, remedy, nodes, model, seed } = askers;
  const isBuiltIn =
    remedy === "none" && (Object.hasOwn(SCHEDULES, schedule) || schedule === "agent");
  // Where memory is counted, a job that names none is packed by a forecast.
  if (isBuiltIn && totalOf(nodes).memoryBytes === Infinity) {
    return schedule === "forecast" || schedule === "agent" ? runTimeForecaster() : idleForecaster();
  }
  const { createForecaster } = await import("../../forecast/forecasters.ts");
  return createForecaster(model ?? (isBuiltIn ? "last" : undefined), { seed });
}

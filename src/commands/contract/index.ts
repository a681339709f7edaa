import assert from "node:assert/strict";
import type { RemedyPolicy, SchedulePolicy } from "../../core/policies.ts";
import { requeue } from "../../remedy/baselines.ts";
import { SCHEDULES } from "../../schedule/schedules.ts";
import { World, type WorldSettings } from "./world.ts";

const STEPS_OF_TROUBLE = 80;

export interface ContractOptions {
  readonly schedule?: SchedulePolicy;
  readonly remedy?: RemedyPolicy;
  /** How many random batches to play. */
  readonly batches?: number;
}

/** What the policies were put through. */
export interface ContractResult {
  starts: number;
  restarts: number;
}

function play(settings: WorldSettings): World | undefined {
  const world = new World(settings);
  const { schedule, remedy, view } = world.engine;
  const needs = [...(schedule.needs ?? []), ...(remedy.needs ?? [])];
  if (!needs.every((ability) => view.abilities.has(ability))) return undefined;
  const [one, other] = [world, new World(settings)].map((each) =>
    each.play(STEPS_OF_TROUBLE).journal.join("\n"),
  );
  assert(one === other, "the same events gave other decisions: use no clock, and only `random`");
  return world;
}

/**
 * The contract that every schedule and remedy passes. It plays seeded batches through failures,
 * late reports, cancels and restarts, on clusters that place jobs and on those that do not, and
 * throws at the first breach.
 */
export function checkPolicies(options: ContractOptions): ContractResult {
  const { schedule = SCHEDULES.easy, remedy = requeue, batches = 20 } = options;
  const result: ContractResult = { starts: 0, restarts: 0 };
  for (let seed = 1; seed <= batches; seed++) {
    try {
      const world = play({ seed, placesJobs: seed % 2 === 0, schedule, remedy });
      result.starts += world?.engine.view.attempts.count ?? 0;
      result.restarts += world?.restarts ?? 0;
    } catch (error) {
      throw new Error(`Batch ${seed}: ${(error as Error).message}`, { cause: error });
    }
  }
  assert(result.starts > 0, "no kind of cluster can do all that the policies need");
  return result;
}

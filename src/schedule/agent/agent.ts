import type { SchedulePolicy } from "../../core/policies.ts";
import { Workspace } from "../../learn/compute/workspace.ts";
import { Actor } from "../../learn/reinforcement/actor.ts";
import { Batch } from "../../learn/reinforcement/batch.ts";
import { AgentSchedule } from "./agent-schedule.ts";
import { Shortlist } from "./shortlist.ts";
import type { Scales, SightKind } from "./sight.ts";
import { Slots } from "./slots.ts";

export const SIGHTS: Readonly<Record<"shortlist" | "slots", SightKind>> = {
  shortlist: Shortlist,
  slots: Slots,
};
export type SightName = keyof typeof SIGHTS;

/** All that training leaves. */
export interface Agent {
  readonly sight: SightName;
  readonly scales: Scales;
  readonly hidden: readonly number[];
  readonly weights: Float32Array;
  /** Whether it draws its actions by their chances, or takes the likeliest. */
  readonly draws: boolean;
}

export function agentSchedule({ sight, scales, hidden, weights, draws }: Agent): SchedulePolicy {
  const workspace = new Workspace();
  const actor = new Actor(workspace, new Batch(workspace, SIGHTS[sight].shape, 1), hidden);
  actor.network.parameters.set(weights);
  return (context) =>
    new AgentSchedule(context, SIGHTS[sight], scales, (choice) =>
      draws ? actor.draw(choice, context.random) : actor.best(choice),
    );
}

import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import type { SchedulePolicy } from "../../core/policies.ts";
import { countParameters } from "../../learn/network/network.ts";
import { layerSizes } from "../../learn/reinforcement/scorer.ts";
import { type Agent, agentSchedule, SIGHTS } from "../../schedule/agent/agent.ts";
import { floats, restore, type StoredKind } from "./stored.ts";

const seconds = z.number().positive();

/** The version also stands for the meaning of each feature: change one, and it must go up. */
export const AGENT_FILE: StoredKind<Agent> = {
  noun: "agent",
  version: 1,
  cure: "Make one with: forestall train HISTORY --out FILE",
  contents: z
    .strictObject({
      sight: z.enum(["shortlist", "slots"]),
      draws: z.boolean(),
      scales: z.strictObject({ gapSeconds: seconds, runSeconds: seconds, longestSeconds: seconds }),
      hidden: z.array(z.int().min(1).max(512)).max(4).readonly(),
      weights: floats,
    })
    .refine(
      ({ sight, hidden, weights }) =>
        weights.length === countParameters(layerSizes(SIGHTS[sight].shape, hidden)),
      {
        path: ["weights"],
        error: "their number does not match the layers",
        when: ({ issues }) => issues.length === 0,
      },
    ),
};

export async function loadAgentSchedule(path: string | undefined): Promise<SchedulePolicy> {
  if (path !== undefined) return agentSchedule(await restore(AGENT_FILE, path));
  throw new InputError(`--schedule agent needs --agent FILE. ${AGENT_FILE.cure}`);
}

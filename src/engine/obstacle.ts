import type { JobId } from "../core/jobs.ts";
import { Standing } from "./gates.ts";
import type { State } from "./state.ts";

/** What keeps a job from running that no decision of its own explains. */
export type Obstacle =
  { kind: "unconfirmed" } | { kind: "pending" | "doubted" | "broken"; dependency: JobId };

const KINDS = {
  [Standing.pending]: "pending",
  [Standing.doubted]: "doubted",
  [Standing.broken]: "broken",
} as const;

export function obstacleTo(state: State, job: JobId): Obstacle | undefined {
  if (state.unconfirmed.has(job)) return { kind: "unconfirmed" };
  const standing = state.gates.standingBefore(job);
  if (standing === Standing.done) return undefined;
  for (const gate of state.gates.after(job)) {
    const dependency = state.gates.memberWith(gate, standing, (member) => state.standingOf(member));
    if (dependency !== undefined)
      return { kind: KINDS[standing as keyof typeof KINDS], dependency };
  }
  return undefined;
}

/** How an attempt ended. Columns hold an outcome as its index in this list. */
export const OUTCOMES = [
  "unfinished",
  "completed",
  "failed",
  "out-of-memory",
  "timeout",
  "node-failure",
  "preempted",
  "cancelled",
  "stopped",
  "lost",
  "unknown",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function codesOf<Name extends string>(
  names: readonly Name[],
): Readonly<Record<Name, number>> {
  return Object.fromEntries(names.map((name, code) => [name, code])) as Record<Name, number>;
}

export const OUTCOME_CODES: Readonly<Record<Outcome, number>> = codesOf(OUTCOMES);

/** How urgent a job is. Columns hold a tier as its index in this list. */
export const TIERS = ["low", "medium", "high", "critical"] as const;
export type Tier = (typeof TIERS)[number];
export const TIER_CODES: Readonly<Record<Tier, number>> = codesOf(TIERS);

import type { Outcome } from "../../../core/outcome.ts";

/** Each state with its short code. REQUEUED does not say why, and loses its work as if preempted. */
const STATES: readonly (readonly [state: string, code: string, outcome: Outcome])[] = [
  ["COMPLETED", "CD", "completed"],
  ["FAILED", "F", "failed"],
  ["CANCELLED", "CA", "cancelled"],
  ["TIMEOUT", "TO", "timeout"],
  ["DEADLINE", "DL", "timeout"],
  ["OUT_OF_MEMORY", "OOM", "out-of-memory"],
  ["NODE_FAIL", "NF", "node-failure"],
  ["BOOT_FAIL", "BF", "node-failure"],
  ["PREEMPTED", "PR", "preempted"],
  ["REQUEUED", "RQ", "preempted"],
  ["PENDING", "PD", "unfinished"],
  ["RUNNING", "R", "unfinished"],
  ["SUSPENDED", "S", "unfinished"],
  ["COMPLETING", "CG", "unfinished"],
  ["CONFIGURING", "CF", "unfinished"],
  ["RESIZING", "RS", "unfinished"],
  ["REVOKED", "RV", "unknown"],
];

export interface SlurmState {
  /** In full and alone, such as `CANCELLED`. A state never seen before stays as written. */
  readonly name: string;
  readonly outcome: Outcome | undefined;
}

/** Reads `TIMEOUT`, `CANCELLED by 1234`, `OOM`, or `OUT_OF_ME+` as a narrow column leaves it. */
export function parseState(text: string): SlurmState {
  const word = text
    .trim()
    .toUpperCase()
    .replace(/ BY\b.*| B?\+$/s, "")
    .replace(/[ -]/g, "_");
  const stem = word.endsWith("+") ? word.slice(0, -1) : undefined;
  const known = STATES.find(([state, code]) =>
    stem ? state.startsWith(stem) : word === state || word === code,
  );
  return known ? { name: known[0], outcome: known[2] } : { name: text, outcome: undefined };
}

/** What the steps of an attempt showed, as bits. */
export const StepSign = { failed: 1, outOfMemory: 2 } as const;

/** A cancelled step is no sign: Slurm cancels the steps of every job that it ends. */
export function stepSign({ outcome }: SlurmState): number {
  if (outcome === "out-of-memory") return StepSign.outOfMemory;
  return outcome === "failed" ? StepSign.failed : 0;
}

/** A memory kill inside a step leaves the job itself merely FAILED or REQUEUED. */
export function isMemoryKill({ name }: SlurmState, stepSigns: number): boolean {
  return (stepSigns & StepSign.outOfMemory) !== 0 && (name === "FAILED" || name === "REQUEUED");
}

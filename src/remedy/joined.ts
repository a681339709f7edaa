import type { Verdict } from "../core/decisions.ts";
import type { Observer, Remedy, RemedyPolicy } from "../core/policies.ts";

type Hook = keyof Observer | "beforeSchedule" | "afterSchedule";

const HOOKS = Object.keys({
  submitted: true,
  queued: true,
  dequeued: true,
  reopened: true,
  occupied: true,
  vacated: true,
  started: true,
  ended: true,
  nodeChanged: true,
  committed: true,
  beforeSchedule: true,
  afterSchedule: true,
} satisfies Record<Hook, true>) as Hook[];

type Listener = (subject: unknown, detail: unknown) => void;

/**
 * Several remedies as one. All hear every notice and act in turn. After a failure, the first that
 * wants a retry gets it; if none does, the first reason to give up stands.
 */
export function together(parts: readonly Remedy[]): Remedy {
  const whole: Remedy = {
    needs: [...new Set(parts.flatMap((part) => part.needs ?? []))],
    afterFailure(attempt, plan) {
      let refusal: Verdict | undefined;
      for (const part of parts) {
        const verdict = part.afterFailure?.(attempt, plan);
        if (verdict?.kind === "retry") return verdict;
        refusal ??= verdict;
      }
      return refusal;
    },
  };
  for (const hook of HOOKS) {
    const listeners = parts.flatMap((part) => part[hook]?.bind(part) ?? []) as Listener[];
    if (listeners.length === 0) continue;
    whole[hook] = (subject: unknown, detail?: unknown): void => {
      for (const listener of listeners) listener(subject, detail);
    };
  }
  return whole;
}

export function joined(policies: readonly RemedyPolicy[]): RemedyPolicy {
  if (policies.length === 1) return policies[0];
  return (context) => together(policies.map((policy) => policy(context)));
}

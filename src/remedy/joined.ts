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

function rankOf(verdict: Verdict | undefined): number {
  if (verdict?.kind !== "retry") return verdict === undefined ? 0 : 1;
  return (verdict.memoryBytes ?? verdict.limitSeconds) === undefined ? 2 : 3;
}

/**
 * Several remedies as one. All hear every notice and act in turn. After a failure, a retry
 * outranks giving up, one at a new size outranks one at the old, and otherwise the first stands.
 */
export function together(parts: readonly Remedy[]): Remedy {
  const whole: Remedy = {
    needs: [...new Set(parts.flatMap((part) => part.needs ?? []))],
    afterFailure(attempt, plan) {
      let best: Verdict | undefined;
      for (const part of parts) {
        const verdict = part.afterFailure?.(attempt, plan);
        if (rankOf(verdict) > rankOf(best)) best = verdict;
      }
      return best;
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

/** The same, but the first part that has a verdict gives it. */
export function inOrder(parts: readonly Remedy[]): Remedy {
  const judges = parts.filter((part) => part.afterFailure !== undefined);
  return {
    ...together(parts),
    afterFailure(attempt, plan) {
      for (const judge of judges) {
        const verdict = judge.afterFailure?.(attempt, plan);
        if (verdict !== undefined) return verdict;
      }
      return undefined;
    },
  };
}

export function joined(policies: readonly RemedyPolicy[]): RemedyPolicy {
  if (policies.length === 1) return policies[0];
  return (context) => together(policies.map((policy) => policy(context)));
}

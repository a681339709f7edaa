import { retry } from "../core/decisions.ts";
import type { AttemptId } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Remedy, View } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";

/** Puts a job back in the queue after a stop, with one of these reasons, that meant it to go on. */
export function requeueOwnStops({ attempts, jobs }: View, codes: readonly string[]): Remedy {
  const stops = new Map<AttemptId, Reason>();
  return {
    committed(decision) {
      if (decision.kind === "stop" && codes.includes(decision.reason.code)) {
        stops.set(decision.attempt, decision.reason);
      } else if (decision.kind === "retry" && stops.size > 0) {
        stops.delete(jobs.lastAttempt[decision.job]);
      }
    },
    afterFailure(attempt) {
      const why = attempts.outcome[attempt] === OUTCOME_CODES.stopped && stops.get(attempt);
      return why ? retry({}, why) : undefined;
    },
  };
}

import { retry } from "../core/decisions.ts";
import { type AttemptId, NONE } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Remedy, View } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";

/** Puts a job back in the queue after a stop, with a reason of these codes, that meant it to go on. */
export function requeueOwnStops(
  { attempts, jobs }: View,
  places: Readonly<Record<string, "anywhere" | "elsewhere">>,
): Remedy {
  const stops = new Map<AttemptId, Reason>();
  return {
    committed(decision) {
      if (decision.kind === "stop" && Object.hasOwn(places, decision.reason.code)) {
        stops.set(decision.attempt, decision.reason);
      } else if (decision.kind === "retry" && stops.size > 0) {
        stops.delete(jobs.lastAttempt[decision.job]);
      }
    },
    afterFailure(attempt) {
      const why = attempts.outcome[attempt] === OUTCOME_CODES.stopped && stops.get(attempt);
      if (!why) return undefined;
      const node = places[why.code] === "elsewhere" ? attempts.node[attempt] : NONE;
      return retry(node === NONE ? {} : { avoidNode: node }, why);
    },
  };
}

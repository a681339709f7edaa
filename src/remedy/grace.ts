import { NONE } from "../core/jobs.ts";
import { durationParameter } from "../core/parameters.ts";
import type { PolicyContext } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { MINUTE } from "../core/units.ts";
import { EarlyStop, stopTerms } from "./early-stop.ts";

/** The paper's choices: 0 to 200 minutes, in steps of 5. */
export const GRACE_SECONDS: readonly number[] = Array.from(
  { length: 41 },
  (_, step) => 5 * MINUTE * step,
);

const GRACE_OVER = "it was forecast to fail, and has had its grace of {ageSeconds}";

/**
 * Rosà, Chen and Binder's rule: stop a job that is forecast to fail a fixed time after its start.
 * That time is the shortest that would so far have kept wrong stops within their budget.
 */
export function grace(context: PolicyContext): EarlyStop {
  const { view, forecast } = context;
  const terms = stopTerms(context);
  const givenSeconds = durationParameter(context, "grace", NaN);
  const isGiven = !Number.isNaN(givenSeconds);
  const periods = isGiven ? [givenSeconds] : GRACE_SECONDS;

  return new EarlyStop(context, terms, {
    settings: periods.length,
    firstSetting: isGiven ? 0 : NONE,
    agesOf(attempt) {
      const job = view.attempts.job[attempt];
      if (forecast.failureChance(job) <= 0.5) return [];
      return terms.countsCancels || forecast.cause(job) !== "cancelled" ? periods : [];
    },
    reach: (_attempt, ageSeconds) => periods.findLastIndex((period) => period <= ageSeconds) + 1,
    choose(tallies, { attempts }) {
      if (isGiven) return 0;
      return tallies.findIndex(({ wrongStops }) => wrongStops <= terms.wrongShare * attempts);
    },
    reason: (_attempt, ageSeconds) => reason("grace-over", GRACE_OVER, { ageSeconds }),
  });
}

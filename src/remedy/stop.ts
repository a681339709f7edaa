import { type AttemptId, NONE } from "../core/jobs.ts";
import type { PolicyContext } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { HOUR } from "../core/units.ts";
import { EarlyStop, type StopTerms, stopTerms } from "./early-stop.ts";
import type { Tally, Totals } from "./stop-ledger.ts";

/** From 15 seconds to about two months. */
const AGES_SECONDS = [15, 60, ...Array.from({ length: 22 }, (_, rung) => 180 * 1.6 ** rung)].map(
  Math.round,
);
const NEAR_CERTAIN = 0.8;
/** A setting is how many times the expected saving must exceed the expected loss. */
const MARGINS = Array.from({ length: 40 }, (_, step) => 1.15 ** step);
const FIRST_SETTING = 14;
/** However short a job, stopping it wrongly spends the budget of jobs: as this much of a mean job. */
const PRICE_OF_A_JOB = 0.15;
/** The share of useful time that may be lost, as a multiple of the share of jobs. */
const TIME_BUDGET_RATIO = 5;
/** The past is no perfect guide, so only this much of a budget is planned for. */
const PLANNED_SHARE = 0.95;
const STANDARD_ERRORS = 2;

const DOOMED = "after {ageSeconds}, its chance of failing is {chanceShare}";

/**
 * A young job is expected to run as long again. For an old one less is counted on, since a forecast
 * learns only from jobs that have ended, and so knows least of those that run for days.
 */
function secondsToCountOn(ageSeconds: number): number {
  return ageSeconds / Math.sqrt(1 + ageSeconds / HOUR);
}

/** The setting that would surely have netted most, of those that keep both budgets. */
function bestSetting(tallies: readonly Tally[], totals: Totals, terms: StopTerms): number {
  const share = PLANNED_SHARE * terms.wrongShare;
  let [best, bestNet] = [NONE, 0];
  for (const [setting, tally] of tallies.entries()) {
    if (tally.wrongStops > share * totals.attempts) continue;
    if (tally.lostSeconds > share * TIME_BUDGET_RATIO * totals.usefulSeconds) continue;
    const doubt = STANDARD_ERRORS * Math.sqrt(tally.squaredGains);
    const net = tally.savedSeconds - tally.thrownSeconds - doubt;
    if (net > bestNet) [best, bestNet] = [setting, net];
  }
  return best;
}

/** End a job once its age makes failure near certain and the saving outweighs the risk. */
export function stop(context: PolicyContext): EarlyStop {
  const { view, forecast } = context;
  const terms = stopTerms(context);

  function chanceOfWaste(attempt: AttemptId, ageSeconds: number): number {
    const chance = forecast.failureChanceAtAge(attempt, ageSeconds);
    if (terms.countsCancels || chance < NEAR_CERTAIN) return chance;
    return chance - forecast.cancelChanceAtAge(attempt, ageSeconds);
  }

  return new EarlyStop(context, terms, {
    settings: MARGINS.length,
    firstSetting: terms.wrongShare > 0 ? FIRST_SETTING : NONE,
    agesOf: () => AGES_SECONDS,
    reach(attempt, ageSeconds, totals) {
      const chance = chanceOfWaste(attempt, ageSeconds);
      if (chance < NEAR_CERTAIN) return 0;
      const leftSeconds = (view.attempts.limitSeconds[attempt] || Infinity) - ageSeconds;
      const savingSeconds = chance * Math.min(secondsToCountOn(ageSeconds), leftSeconds);
      const meanSeconds = totals.seconds / totals.attempts || 0;
      const lossSeconds = (1 - chance) * (2 * ageSeconds + PRICE_OF_A_JOB * meanSeconds);
      return MARGINS.findLastIndex((margin) => savingSeconds > margin * lossSeconds) + 1;
    },
    choose: (tallies, totals) => bestSetting(tallies, totals, terms),
    reason: (attempt, ageSeconds) =>
      reason("doomed", DOOMED, { ageSeconds, chanceShare: chanceOfWaste(attempt, ageSeconds) }),
  });
}

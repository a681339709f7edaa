/** What the author of a schedule or a remedy imports from the package. */
export { AttemptState, Sign } from "../core/attempts.ts";
export type { Proposal, Refusal, Verdict } from "../core/decisions.ts";
export { giveUp, retry } from "../core/decisions.ts";
export type { Forecast } from "../core/forecaster.ts";
export type { AttemptId, JobId, NodeId } from "../core/jobs.ts";
export { JobState, NONE, Trait } from "../core/jobs.ts";
export { OUTCOME_CODES, OUTCOMES, TIER_CODES } from "../core/outcome.ts";
export { durationParameter, numberParameter } from "../core/parameters.ts";
export type {
  Plan,
  PolicyContext,
  Remedy,
  RemedyPolicy,
  Schedule,
  SchedulePolicy,
  View,
} from "../core/policies.ts";
export { reason } from "../core/reason.ts";

import { AttemptState } from "../core/attempts.ts";
import { type AttemptId, type JobId, NONE, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { RemedyPolicy, View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { ranSeconds } from "./attempts.ts";

const LONG_SECONDS = 10;
const SLIVER = 0.05;

/** The longest of the unsuccessful attempts that led up to this one. */
function longestPredecessorSeconds(view: View, attempt: AttemptId): number {
  const { previous, outcome, state } = view.attempts;
  let longest = 0;
  for (let earlier = previous[attempt]; earlier !== NONE; earlier = previous[earlier]) {
    if (outcome[earlier] === OUTCOME_CODES.completed) break;
    if (state[earlier] === AttemptState.ended)
      longest = Math.max(longest, ranSeconds(view, earlier));
  }
  return longest;
}

/** A rerun that succeeds in a sliver of its predecessor's time has probably found its output. */
export const doubtHalfWritten: RemedyPolicy = ({ view }) => {
  const doubted = new Map<JobId, Reason>();
  return {
    ended(attempt) {
      const { attempts, jobs } = view;
      if (attempts.previous[attempt] === NONE) return;
      const job = attempts.job[attempt];
      if (attempts.outcome[attempt] !== OUTCOME_CODES.completed) return;
      if (jobs.traits[job] & Trait.checkpoint) return;
      const beforeSeconds = longestPredecessorSeconds(view, attempt);
      const tookSeconds = ranSeconds(view, attempt);
      if (beforeSeconds < LONG_SECONDS || tookSeconds > SLIVER * beforeSeconds) return;
      const wording =
        "it completed in {tookSeconds} after an attempt that ran for {beforeSeconds}, " +
        "so it may have taken half-written output for whole";
      doubted.set(job, reason("half-written", wording, { tookSeconds, beforeSeconds }));
    },
    committed(decision) {
      if (decision.kind === "flag") doubted.delete(decision.job);
    },
    beforeSchedule(plan) {
      if (doubted.size === 0) return;
      for (const [job, why] of doubted) plan.propose({ kind: "flag", job, reason: why });
      doubted.clear();
    },
  };
};

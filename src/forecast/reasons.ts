import { NO_LABEL } from "../core/dictionary.ts";
import type { JobId } from "../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { LIKELY } from "./advice.ts";
import { shortfallOf } from "./shortfall.ts";
import type { Siblings } from "./siblings.ts";

const ENDINGS: Partial<Record<Outcome, string>> = {
  "out-of-memory": "ran out of memory",
  timeout: "ran out of time",
  "node-failure": "lost a node",
  preempted: "met preemption",
  cancelled: "got cancelled",
  lost: "went missing",
};

function recordReason(siblings: Siblings, view: View, job: JobId): Reason {
  const group = siblings.closest(view, job);
  const total = group.recentCount;
  if (total === 0) return reason("no-record", "no similar job has ended yet");

  let kin = "with this name";
  if (view.jobs.name[job] === NO_LABEL) {
    kin = group === siblings.twins(job) ? "with this request" : "of this user";
  }
  const outcome = group.commonestFailure() ?? OUTCOME_CODES.completed;
  const count = group.countOf(outcome);
  let subject = count === total ? "the last {total} jobs" : "{count} of the last {total} jobs";
  if (total === 1) subject = "the last job";
  const ending = ENDINGS[OUTCOMES[outcome]] ?? OUTCOMES[outcome];
  return reason("record", `${subject} ${kin} ${ending}`, { count, total });
}

/** The evidence on a job, in words: how similar jobs ended, and how they fit its request. */
export function reasonsFromSiblings(siblings: Siblings, view: View, job: JobId): Reason[] {
  const reasons = [recordReason(siblings, view, job)];
  const { peaks, runTimes } = siblings.sharingNeeds(view, job);
  const askedBytes = view.jobs.memoryBytes[job];
  const needBytes = peaks.quantile(LIKELY);
  if (askedBytes > 0 && needBytes > askedBytes) {
    const wording = "it asks for {askedBytes} of memory, and similar jobs need about {needBytes}";
    reasons.push(reason("short-of-memory", wording, { askedBytes, needBytes }));
  }
  const limitSeconds = view.jobs.limitSeconds[job];
  const needSeconds = runTimes.quantile(LIKELY);
  if (limitSeconds > 0 && needSeconds > limitSeconds) {
    const wording = "its limit is {limitSeconds}, and similar jobs need about {needSeconds}";
    reasons.push(reason("short-of-time", wording, { limitSeconds, needSeconds }));
  }
  const isNewRequest = !siblings.hasTwins(view, job) && reasons.length === 1;
  if (isNewRequest && shortfallOf(view, job, siblings.namesakes(job))?.kills) {
    reasons.push(reason("outgrown", "its limits are above what those jobs likely needed"));
  }
  return reasons;
}

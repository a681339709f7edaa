import type { Decision } from "../../core/decisions.ts";
import type { AttemptId } from "../../core/jobs.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import { formatDuration } from "../../core/units.ts";
import { jobsOf } from "../ledger/handles.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wordEnding, wordProposal } from "../ledger/wording.ts";

/** A line of a run's story. It is worded only if `text` is called. */
export interface Notice {
  kind: "completed" | "failed" | "decided" | "said";
  text(): string;
}

export function endingNotice(ledger: Ledger, attempt: AttemptId): Notice | undefined {
  const { job, outcome, start, end, hasRun } = ledger.view.attempts;
  const ending = OUTCOMES[outcome[attempt]];
  if (ending === "stopped" || (ending === "cancelled" && !hasRun[attempt])) return undefined;
  return {
    kind: ending === "completed" ? "completed" : "failed",
    text: () =>
      `${ledger.nameOf(job[attempt])} ${wordEnding(ledger, attempt)} after ${formatDuration(end[attempt] - start[attempt])}`,
  };
}

export function decisionNotice(ledger: Ledger, decision: Decision): Notice | undefined {
  // Starts are routine, and an amendment repeats for one attempt what a resize said for all.
  if (decision.kind === "start" || decision.kind === "amend") return undefined;
  const at = ledger.view.now;
  const jobs = jobsOf(ledger.view, decision);
  return {
    kind: "decided",
    text(): string {
      const others = jobs.length > 1 ? ` and ${jobs.length - 1} more` : "";
      const subject = jobs.length > 0 ? `${ledger.nameOf(jobs[0])}${others}: ` : "";
      return subject + wordProposal(ledger, { at, proposal: decision });
    },
  };
}

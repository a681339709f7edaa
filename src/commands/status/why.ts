import { AttemptState } from "../../core/attempts.ts";
import type { Proposal } from "../../core/decisions.ts";
import type { AttemptId, JobId } from "../../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import { explain, type Facts } from "../../core/reason.ts";
import { attemptsOf, jobsOf } from "../ledger/handles.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { BatchChoice } from "../ledger/open.ts";
import { wordEnding, wordProposal } from "../ledger/wording.ts";
import { withJob } from "./pick-job.ts";
import { type JobSummary, summarizeJob } from "./status.ts";

/** Times are Unix seconds. A size that was not named, or not seen, is left out. */
export interface AttemptAccount {
  number: number;
  releasedAt: number;
  /** Why it was started when it was. */
  reason: string;
  start?: number;
  end?: number;
  node?: string;
  /** The cluster's own id for it. */
  backendId?: string;
  cpus: number;
  memoryBytes?: number;
  limitSeconds?: number;
  peakMemoryBytes?: number;
  exitCode?: number;
  outcome: Outcome;
  ending?: string;
  logPath: string;
}

export interface Action {
  at: number;
  kind: Proposal["kind"];
  /** The reason's code, and its evidence. */
  code: string;
  facts?: Facts;
  text: string;
}

export interface JobAccount extends Omit<JobSummary, "attempts"> {
  command: string;
  attempts: AttemptAccount[];
  actions: Action[];
  /** How many more jobs the name also stood for. */
  otherMatches: number;
}

/** The part of an account that the engine knows. */
export function factsOfAttempt(
  { attempts, cluster }: View,
  attempt: AttemptId,
): Omit<AttemptAccount, "number" | "releasedAt" | "reason" | "logPath"> {
  return {
    start: attempts.hasRun[attempt] ? attempts.start[attempt] : undefined,
    end: attempts.state[attempt] === AttemptState.ended ? attempts.end[attempt] : undefined,
    node: cluster.nodes[attempts.node[attempt]]?.name,
    cpus: attempts.cpus[attempt],
    memoryBytes: attempts.memoryBytes[attempt] || undefined,
    limitSeconds: attempts.limitSeconds[attempt] || undefined,
    peakMemoryBytes: attempts.peakMemoryBytes[attempt] || undefined,
    outcome: OUTCOMES[attempts.outcome[attempt]],
  };
}

function accountOfAttempt(ledger: Ledger, attempt: AttemptId): AttemptAccount {
  const { number, releasedAt, reason, backendId, exitCode } = ledger.notes[attempt];
  const facts = factsOfAttempt(ledger.view, attempt);
  return {
    number,
    releasedAt,
    reason: explain(reason),
    ...facts,
    backendId,
    exitCode,
    ending: facts.end === undefined ? undefined : wordEnding(ledger, attempt),
    logPath: ledger.logPath(attempt),
  };
}

export function accountOfJob(ledger: Ledger, job: JobId, otherMatches: number = 0): JobAccount {
  const { attempts } = ledger.view;
  const own = attemptsOf(ledger.view, job);
  const concernsJob = (proposal: Proposal): boolean => {
    if (!("node" in proposal)) return jobsOf(ledger.view, proposal).includes(job);
    return own.some(
      (attempt) =>
        attempts.node[attempt] === proposal.node &&
        OUTCOMES[attempts.outcome[attempt]] !== "completed",
    );
  };
  return {
    ...summarizeJob(ledger, job),
    command: ledger.specs[job].command.run,
    attempts: own.map((attempt) => accountOfAttempt(ledger, attempt)),
    actions: ledger.proposals
      .filter(({ proposal }) => concernsJob(proposal))
      .map((timed) => {
        const { kind, reason } = timed.proposal;
        return {
          at: timed.at,
          kind,
          code: reason.code,
          facts: reason.facts,
          text: wordProposal(ledger, timed),
        };
      }),
    otherMatches,
  };
}

/** All that happened to a job, with the reason for each action. */
export function why(job: string, options: BatchChoice = {}): Promise<JobAccount> {
  return withJob(job, options, accountOfJob);
}

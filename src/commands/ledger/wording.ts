import { Sign } from "../../core/attempts.ts";
import type { Proposal, Resize } from "../../core/decisions.ts";
import { type AttemptId, JOB_STATES, type JobId } from "../../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import { explain } from "../../core/reason.ts";
import { formatDuration, formatSize } from "../../core/units.ts";
import type { Ledger, TimedProposal } from "./ledger.ts";

const ENDINGS: Readonly<Record<Outcome, string>> = {
  unfinished: "has not ended",
  completed: "completed",
  failed: "failed",
  "out-of-memory": "ran out of memory",
  timeout: "ran out of time",
  "node-failure": "lost its node",
  preempted: "was preempted",
  cancelled: "was cancelled",
  stopped: "was stopped",
  lost: "was lost",
  unknown: "ended for an unknown cause",
};

/** How an attempt ended: "ran out of memory at 100M", "failed with exit status 3". */
export function wordEnding(ledger: Ledger, attempt: AttemptId): string {
  const { attempts } = ledger.view;
  const { detail, exitCode } = ledger.notes[attempt];
  const outcome = OUTCOMES[attempts.outcome[attempt]];
  const memoryBytes = attempts.memoryBytes[attempt];
  const limitSeconds = attempts.limitSeconds[attempt];
  let ending = ENDINGS[outcome];
  if (attempts.signs[attempt] & Sign.gpuMemory) return "ran out of GPU memory";
  if (attempts.signs[attempt] & Sign.cannotStart) ending = "could not start";
  else if (outcome === "out-of-memory" && memoryBytes > 0)
    ending += ` at ${formatSize(memoryBytes)}`;
  else if (outcome === "timeout" && limitSeconds > 0)
    ending += ` at ${formatDuration(limitSeconds)}`;
  else if (outcome === "failed" && exitCode) ending += ` with exit status ${exitCode}`;
  return detail ? `${ending} (${detail})` : ending;
}

function wordSize({ cpus, memoryBytes, limitSeconds }: Resize): string {
  const parts = [
    cpus && `${cpus} CPUs`,
    memoryBytes && `${formatSize(memoryBytes)} of memory`,
    limitSeconds && `a limit of ${formatDuration(limitSeconds)}`,
  ];
  return parts.filter(Boolean).join(" and ");
}

function wordAction(ledger: Ledger, proposal: Proposal, at: number): string {
  switch (proposal.kind) {
    case "retry": {
      const { notBefore = at, avoidNode } = proposal;
      const size = wordSize(proposal);
      const delay = notBefore > at ? ` in ${formatDuration(notBefore - at)}` : "";
      const away = avoidNode === undefined ? undefined : ledger.view.cluster.nodes[avoidNode]?.name;
      return `retry${delay}${size && ` with ${size}`}${away ? `, away from ${away}` : ""}`;
    }
    case "giveUp":
      return "give up";
    case "resize":
    case "amend":
      return `change to ${wordSize(proposal)}`;
    case "unhold":
      return "release";
    case "defer":
      return `put off for ${formatDuration(proposal.until - at)}`;
    case "avoid":
    case "trust":
      return `${proposal.kind} ${ledger.view.cluster.nodes[proposal.node].name}`;
    case "flag":
      return "doubt the result";
    default:
      return proposal.kind;
  }
}

/** "retry with 200M of memory: …" */
export function wordProposal(ledger: Ledger, { at, proposal }: TimedProposal): string {
  return `${wordAction(ledger, proposal, at)}: ${explain(proposal.reason)}`;
}

/** Why a job is in its state, unless that needs no explaining. */
export function wordState(ledger: Ledger, job: JobId): string | undefined {
  const state = JOB_STATES[ledger.view.jobs.state[job]];
  const isFlagged = ledger.engine.flagged.has(job);
  const obstacle =
    state === "held" || state === "skipped" || state === "blocked"
      ? ledger.engine.obstacleTo(job)
      : undefined;
  if (obstacle?.kind === "unconfirmed") {
    return "the cluster cannot confirm that its last attempt has ended, and it is not idempotent";
  }
  if (obstacle !== undefined && (obstacle.kind !== "pending" || state === "blocked")) {
    const trouble = {
      pending: "",
      doubted: ", whose result is in doubt",
      broken: ", which did not complete",
    };
    return `it depends on ${ledger.nameOf(obstacle.dependency)}${trouble[obstacle.kind]}`;
  }
  if (state === "active") return ledger.notes[ledger.view.jobs.lastAttempt[job]].detail;
  const reason = ledger.lastReasons.get(job);
  const isDecided = state === "failed" || state === "held" || state === "deferred" || isFlagged;
  return isDecided && reason !== undefined ? explain(reason) : undefined;
}

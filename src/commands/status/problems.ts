import { Sign } from "../../core/attempts.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { wordEnding, wordState } from "../ledger/wording.ts";
import { shownState } from "./glance.ts";
import { logTail } from "./log-tail.ts";

export type ProblemKind = "failed" | "doubted" | "unconfirmed" | "held" | "skipped" | "cancelled";
export type Cause = Outcome | "out-of-gpu-memory" | "cannot-start";

/** Jobs that did not complete, or whose results are in doubt, for one cause. */
export interface Problem {
  kind: ProblemKind;
  cause?: Cause;
  jobCount: number;
  /** The first few. The rest of the fields describe the first. */
  jobs: string[];
  /** The number by which `logs` and `why` also know it. */
  jobNumber: number;
  ending?: string;
  reason?: string;
  outputTail: string[];
}

const KIND_ORDER: readonly ProblemKind[] = [
  "failed",
  "doubted",
  "unconfirmed",
  "held",
  "skipped",
  "cancelled",
];
const JOBS_NAMED = 3;
const TAIL_LINES = 6;
/** Beyond this many problems, the logs are not read. */
const MOST_TAILS = 50;

function kindOf(ledger: Ledger, job: JobId): ProblemKind | undefined {
  if (ledger.engine.flagged.has(job)) return "doubted";
  if (ledger.engine.unconfirmed.has(job)) return "unconfirmed";
  const state = shownState(ledger.view, job);
  return state === "waiting" || state === "running" || state === "completed" ? undefined : state;
}

function causeOf({ attempts }: View, attempt: number): Cause {
  if (attempts.signs[attempt] & Sign.gpuMemory) return "out-of-gpu-memory";
  return attempts.signs[attempt] & Sign.cannotStart
    ? "cannot-start"
    : OUTCOMES[attempts.outcome[attempt]];
}

/** A program's own errors are told apart by exit status and by how their text reads. */
export function failureKey(view: View, attempt: AttemptId): string {
  const { exitCode, errorDigest } = view.attempts;
  const cause = causeOf(view, attempt);
  return cause === "failed" ? `${cause} ${exitCode[attempt]} ${errorDigest[attempt]}` : cause;
}

/** The attempt that shows what went wrong. A job that was only kept back has none. */
function evidenceFor(ledger: Ledger, job: JobId, kind: ProblemKind): number {
  return kind === "failed" || kind === "doubted" || kind === "unconfirmed"
    ? ledger.view.jobs.lastAttempt[job]
    : NONE;
}

function groupKey(ledger: Ledger, job: JobId, kind: ProblemKind): string {
  const attempt = evidenceFor(ledger, job, kind);
  return `${kind} ${attempt === NONE ? wordState(ledger, job) : failureKey(ledger.view, attempt)}`;
}

/** Failures first, and the largest groups before the smaller. */
export function findProblems(ledger: Ledger): Problem[] {
  const groups = new Map<string, { kind: ProblemKind; jobs: JobId[] }>();
  for (const job of ledger.listedJobs()) {
    const kind = kindOf(ledger, job);
    if (kind === undefined) continue;
    const key = groupKey(ledger, job, kind);
    const group = groups.get(key) ?? { kind, jobs: [] };
    groups.set(key, group);
    group.jobs.push(job);
  }
  const rank = (kind: ProblemKind): number => KIND_ORDER.indexOf(kind);
  return [...groups.values()]
    .sort((one, other) => rank(one.kind) - rank(other.kind) || other.jobs.length - one.jobs.length)
    .map(({ kind, jobs }, index) => {
      const attempt = evidenceFor(ledger, jobs[0], kind);
      const hasRun = attempt !== NONE;
      return {
        kind,
        cause: hasRun ? causeOf(ledger.view, attempt) : undefined,
        jobCount: jobs.length,
        jobs: jobs.slice(0, JOBS_NAMED).map((job) => ledger.nameOf(job)),
        jobNumber: jobs[0] + 1,
        ending: hasRun ? wordEnding(ledger, attempt) : undefined,
        reason: wordState(ledger, jobs[0]),
        outputTail:
          hasRun && index < MOST_TAILS ? logTail(ledger.logPath(attempt), TAIL_LINES) : [],
      };
    });
}

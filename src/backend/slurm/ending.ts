import { Sign } from "../../core/attempts.ts";
import type { Launch } from "../../core/backend.ts";
import type { Ended } from "../../core/events.ts";
import { formatDuration, formatSize } from "../../core/units.ts";
import { diagnoseFailure } from "../error-text.ts";
import type { Claim } from "./records.ts";
import type { SacctRecord } from "./sacct/records.ts";

export type Verdict = Pick<Ended, "outcome" | "signs" | "errorDigest" | "detail">;

/** All that is known of an attempt that Slurm is done with. Any source may be silent. */
export interface Evidence {
  readonly launch: Launch;
  readonly claim: Claim;
  /** As the queue or the accounting gives it. */
  readonly state: string | undefined;
  readonly record: SacctRecord | undefined;
  readonly isStopping: boolean;
  readonly nodes: string;
  logTail(): string;
}

const KILL_NOTICE =
  /^(?:slurmstepd\S*: |\[\S+\] )?error: \*\*\* JOB \d+ ON \S+ CANCELLED AT \S+ (?:DUE TO )?(.*)\*\*\*/m;
const STATES_IN_NOTICE: Readonly<Record<string, string | undefined>> = {
  TIME: "TIMEOUT",
  PREEMPTION: "PREEMPTED",
  NODE: "NODE_FAIL",
  JOB: "REQUEUED",
};
const MEMORY_NOTICE = /error: Detected \d+ oom.kill event|^srun: error: .*: Out Of Memory$/m;

/** Slurm writes into a job's log why it kills it, which outlasts the queue and needs no accounting. */
function stateInLog(tail: string): string | undefined {
  const cause = KILL_NOTICE.exec(tail)?.[1];
  return cause === undefined ? cause : (STATES_IN_NOTICE[cause.split(" ")[0]] ?? "CANCELLED");
}

function cancelled({ record }: Evidence): Verdict {
  const by = record?.cancelledBy ? ` by user ${record.cancelledBy}` : "";
  return { outcome: "cancelled", detail: `it was cancelled in Slurm${by}` };
}

function judgeUnstarted(evidence: Evidence): Verdict {
  const { claim, state, nodes } = evidence;
  if (claim.revocation) return claim.revocation;
  switch (state) {
    // A waiting task that is cancelled by itself leaves its array without a trace.
    case undefined:
    case "CANCELLED":
      return cancelled(evidence);
    case "DEADLINE":
      return { outcome: "failed", signs: Sign.cannotStart, detail: "its deadline passed" };
    case "PREEMPTED":
      return { outcome: "preempted", detail: "Slurm preempted it as it began" };
    case "OUT_OF_MEMORY":
      return { outcome: "out-of-memory", detail: "it had too little memory even to begin" };
    default:
      return {
        outcome: "node-failure",
        detail: `Slurm could not launch it on ${nodes} (${state})`,
      };
  }
}

/** An ending that Slurm brought about, whatever status the command then left with. */
function judgeKill(evidence: Evidence, state: string | undefined): Verdict | undefined {
  const { launch, claim, isStopping, nodes } = evidence;
  const ranItsCourse = claim.exit !== undefined && !claim.wasTerminated;
  switch (state) {
    case "CANCELLED":
      return isStopping ? { outcome: "stopped" } : cancelled(evidence);
    case "TIMEOUT":
    case "DEADLINE": {
      const limit = launch.limitSeconds > 0 ? ` of ${formatDuration(launch.limitSeconds)}` : "";
      return { outcome: "timeout", detail: `killed at its limit${limit}` };
    }
    case "PREEMPTED":
      return { outcome: "preempted", detail: "Slurm preempted it" };
    case "REQUEUED":
      // A controller that has crashed may queue again what has long been done.
      if (ranItsCourse && claim.exit?.status === 0 && !claim.wasWarned) return undefined;
      return claim.wasWarned
        ? { outcome: "timeout", detail: "it asked to be requeued on its warning signal" }
        : { outcome: "preempted", detail: "Slurm requeued it" };
    case "NODE_FAIL":
    case "BOOT_FAIL":
      // A command may run to its end on a node that Slurm has given up.
      return ranItsCourse && claim.exit?.status === 0
        ? undefined
        : { outcome: "node-failure", detail: `Slurm lost contact with ${nodes}` };
    default:
      return undefined;
  }
}

function judgeMemory({ launch, claim, state, record, logTail }: Evidence): Verdict | undefined {
  const wasKilled =
    state === "OUT_OF_MEMORY" ||
    (record ? record.stepRanOutOfMemory : MEMORY_NOTICE.test(logTail()));
  if (!wasKilled) return undefined;
  const limit = launch.memoryBytes > 0 ? ` of ${formatSize(launch.memoryBytes)}` : "";
  return claim.exit?.status === 0
    ? {
        outcome: "out-of-memory",
        signs: Sign.hiddenFailure,
        detail: `a part of it was killed at its limit${limit}`,
      }
    : { outcome: "out-of-memory", detail: `killed at its limit${limit}` };
}

function judgeExit({ launch, claim, state, record, isStopping, logTail }: Evidence): Verdict {
  const status = claim.exit?.status ?? (state === "COMPLETED" ? 0 : undefined);
  if (status === 0) {
    return record?.stepFailed
      ? { outcome: "completed", signs: Sign.hiddenFailure, detail: "one of its srun steps failed" }
      : { outcome: "completed" };
  }
  if (status === undefined && isStopping) return { outcome: "stopped" };
  if (status === undefined && state !== "FAILED") {
    return { outcome: "lost", detail: "it left Slurm's queue without a record of its end" };
  }
  return diagnoseFailure(logTail(), launch.command.env, claim.wasWarned);
}

export function judge(evidence: Evidence): Verdict {
  if (!evidence.claim.start) return judgeUnstarted(evidence);
  const killed = judgeKill(evidence, evidence.state ?? stateInLog(evidence.logTail()));
  if (killed?.outcome === "cancelled" || killed?.outcome === "stopped") return killed;
  return judgeMemory(evidence) ?? killed ?? judgeExit(evidence);
}

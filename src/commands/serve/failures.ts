import { type AttemptId, JobState } from "../../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import { failureKey } from "../status/problems.ts";
import { type JobLink, linkTo, type Scene } from "./scene.ts";

/** The attempts that ended for one cause. The words and the output are of the latest. */
export interface FailureGroup {
  /** Picks out its jobs in a `JobQuery`. */
  key: string;
  outcome: Outcome;
  words: string;
  outputTail: string[];
  latest: JobLink;
  attemptCount: number;
  jobCount: number;
  /** Those of its jobs that have completed since. */
  recoveredCount: number;
  cpuSeconds: number;
}

const MOST_GROUPS = 8;
const NO_FAILURES: readonly Outcome[] = ["unfinished", "completed", "cancelled", "stopped"];
export const IS_FAILURE: readonly boolean[] = OUTCOMES.map((name) => !NO_FAILURES.includes(name));

function groupOf(scene: Scene, key: string, members: readonly AttemptId[]): FailureGroup {
  const { jobs, attempts } = scene.view;
  const latest = members[members.length - 1];
  const own = [...new Set(members.map((attempt) => attempts.job[attempt]))];
  const outcome = OUTCOMES[attempts.outcome[latest]];
  const exitCode = attempts.exitCode[latest];
  const words = outcome === "failed" && exitCode > 0 ? `exit status ${exitCode}` : outcome;
  const cpuSecondsOf = (attempt: AttemptId): number =>
    attempts.hasRun[attempt] *
    attempts.cpus[attempt] *
    (attempts.end[attempt] - attempts.start[attempt]);
  return {
    key,
    outcome,
    ...(scene.ending?.(latest) ?? { words, outputTail: [] }),
    latest: linkTo(scene, attempts.job[latest]),
    attemptCount: members.length,
    jobCount: own.length,
    recoveredCount: own.filter((job) => jobs.state[job] === JobState.completed).length,
    cpuSeconds: members.reduce((sum, attempt) => sum + cpuSecondsOf(attempt), 0),
  };
}

/** The commonest causes first. */
export function failuresOf(scene: Scene): { groups: FailureGroup[]; otherCauses: number } {
  const { attempts } = scene.view;
  const byKey = new Map<string, AttemptId[]>();
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    if (!IS_FAILURE[attempts.outcome[attempt]] || !scene.isListed(attempts.job[attempt])) continue;
    const key = failureKey(scene.view, attempt);
    const members = byKey.get(key);
    if (members) members.push(attempt);
    else byKey.set(key, [attempt]);
  }
  const groups = [...byKey]
    .sort(([, one], [, other]) => other.length - one.length)
    .slice(0, MOST_GROUPS)
    .map(([key, members]) => groupOf(scene, key, members));
  return { groups, otherCauses: byKey.size - groups.length };
}

import { AttemptState } from "../../core/attempts.ts";
import { type JobId, NONE } from "../../core/jobs.ts";
import { type ShownState, shownState } from "../status/glance.ts";
import { failureKey } from "../status/problems.ts";
import { IS_FAILURE } from "./failures.ts";
import { type JobLink, linkTo, type Scene } from "./scene.ts";

export interface JobQuery {
  /** Words that a job's name must all hold, in any letter case; or `#17` for a job's number. */
  text?: string;
  state?: string;
  /** The key of a `FailureGroup`. */
  failure?: string;
}

export interface JobLine extends JobLink {
  state: ShownState;
  attempts: number;
  /** Of its latest attempt. */
  node?: string;
  runSeconds?: number;
  reason?: string;
}

export interface JobList {
  matchCount: number;
  /** Of the matches, how many each action applies to. */
  steerable: Record<BulkAction, number>;
  offset: number;
  pageLines: number;
  lines: JobLine[];
}

export type BulkAction = "cancel" | "retry";

const PAGE_LINES = 25;

/** A completed job is retried only alone, since that also reruns all that depends on it. */
const APPLIES_TO: Readonly<Record<BulkAction, readonly ShownState[]>> = {
  cancel: ["waiting", "running", "held", "skipped"],
  retry: ["failed", "held", "cancelled"],
};

function nameTest(scene: Scene, text: string): (job: JobId) => boolean {
  const number = /^#(\d+)$/.exec(text.trim())?.[1];
  if (number !== undefined) return (job) => job + 1 === Number(number);
  const words = text.toLowerCase().match(/[^\s*]+/g);
  if (words === null) return () => true;
  return (job) => {
    const name = scene.nameOf(job).toLowerCase();
    return words.every((word) => name.includes(word));
  };
}

function hasFailedAs({ view }: Scene, job: JobId, key: string): boolean {
  const { previous, outcome } = view.attempts;
  for (let attempt = view.jobs.lastAttempt[job]; attempt !== NONE; attempt = previous[attempt]) {
    if (IS_FAILURE[outcome[attempt]] && failureKey(view, attempt) === key) return true;
  }
  return false;
}

export function matchingJobs(scene: Scene, { text = "", state, failure }: JobQuery): JobId[] {
  const hasName = nameTest(scene, text);
  const found: JobId[] = [];
  for (let job = 0; job < scene.view.jobs.count; job++) {
    if (!scene.isListed(job) || (state && shownState(scene.view, job) !== state)) continue;
    if (hasName(job) && (!failure || hasFailedAs(scene, job, failure))) found.push(job);
  }
  return found;
}

export function steerableJobs(scene: Scene, jobs: readonly JobId[], action: BulkAction): JobId[] {
  return jobs.filter((job) => APPLIES_TO[action].includes(shownState(scene.view, job)));
}

export function jobLine(scene: Scene, job: JobId): JobLine {
  const { jobs, attempts, cluster } = scene.view;
  const last = jobs.lastAttempt[job];
  const end = attempts.state[last] === AttemptState.ended ? attempts.end[last] : Date.now() / 1000;
  return {
    ...linkTo(scene, job),
    state: shownState(scene.view, job),
    attempts: jobs.attemptCount[job],
    node: cluster.nodes[attempts.node[last]]?.name,
    runSeconds: attempts.hasRun[last] ? Math.max(0, end - attempts.start[last]) : undefined,
    reason: scene.stateReason?.(job),
  };
}

/** One page of the matches. Past their end, it is the last page. */
export function listJobs(scene: Scene, query: JobQuery, from: number = 0): JobList {
  const jobs = matchingJobs(scene, query);
  const lastPage = Math.floor(Math.max(0, jobs.length - 1) / PAGE_LINES);
  const offset = Math.min(from, lastPage * PAGE_LINES);
  return {
    matchCount: jobs.length,
    steerable: {
      cancel: steerableJobs(scene, jobs, "cancel").length,
      retry: steerableJobs(scene, jobs, "retry").length,
    },
    offset,
    pageLines: PAGE_LINES,
    lines: jobs.slice(offset, offset + PAGE_LINES).map((job) => jobLine(scene, job)),
  };
}

import { AttemptState } from "../../core/attempts.ts";
import { JOB_STATES, JobState } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import type { Ledger } from "../ledger/ledger.ts";

/** A job's state as users see it. `waiting` covers every wait, a cluster's queue included. */
export type ShownState =
  "waiting" | "running" | "held" | "completed" | "failed" | "skipped" | "cancelled";

export interface RunningAttempt {
  job: string;
  attempt: number;
  node?: string;
  ageSeconds: number;
}

/** How far a batch has come. */
export interface Glance {
  total: number;
  counts: Record<ShownState, number>;
  isPaused: boolean;
  /** The longest running first, and no more than fit a screen. */
  running: RunningAttempt[];
  secondsLeft?: number;
}

const MOST_RUNNING_SHOWN = 20;

export function shownState({ jobs, attempts }: View, job: number): ShownState {
  const state = JOB_STATES[jobs.state[job]];
  if (state === "blocked" || state === "deferred" || state === "undecided") return "waiting";
  if (state !== "active") return state;
  const isQueued =
    jobs.liveCount[job] === 1 && attempts.state[jobs.lastAttempt[job]] === AttemptState.released;
  return isQueued ? "waiting" : "running";
}

export function countStates(view: View, isListed: (job: number) => boolean): Glance["counts"] {
  const counts = {
    ...{ waiting: 0, running: 0, held: 0 },
    ...{ completed: 0, failed: 0, skipped: 0, cancelled: 0 },
  };
  for (let job = 0; job < view.jobs.count; job++)
    if (isListed(job)) counts[shownState(view, job)]++;
  return counts;
}

/** The work that is left, going by each sweep's completed jobs, at the pace of what runs now. */
function secondsLeft({ jobs, attempts, liveAttempts }: View, now: number): number | undefined {
  const sums = new Map<number, { seconds: number; count: number }>();
  const all = { seconds: 0, count: 0 };
  /** Until one of a sweep's jobs completes, its longest attempt is the least that they take. */
  const floors = new Map<number, number>();
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    const name = jobs.name[attempts.job[attempt]];
    const hasEnded = attempts.state[attempt] === AttemptState.ended;
    const ranSeconds = (hasEnded ? attempts.end[attempt] : now) - attempts.start[attempt];
    if (attempts.outcome[attempt] !== OUTCOME_CODES.completed) {
      if (attempts.hasRun[attempt]) floors.set(name, Math.max(floors.get(name) ?? 0, ranSeconds));
      continue;
    }
    const sum = sums.get(name) ?? { seconds: 0, count: 0 };
    if (sum.count === 0) sums.set(name, sum);
    for (const tally of [sum, all]) {
      tally.seconds += ranSeconds;
      tally.count++;
    }
  }
  const running = Array.from(liveAttempts).filter((attempt) => attempts.hasRun[attempt]);
  if (all.count === 0 || running.length === 0) return undefined;

  let cpuSeconds = 0;
  for (let job = 0; job < jobs.count; job++) {
    if (jobs.state[job] >= JobState.held) continue;
    const own = sums.get(jobs.name[job]);
    const expectedSeconds = own
      ? own.seconds / own.count
      : Math.max(all.seconds / all.count, floors.get(jobs.name[job]) ?? 0);
    const last = jobs.lastAttempt[job];
    const age = attempts.state[last] === AttemptState.running ? now - attempts.start[last] : 0;
    cpuSeconds += jobs.cpus[job] * Math.max(0, expectedSeconds - age);
  }
  return cpuSeconds / running.reduce((cpus, attempt) => cpus + attempts.cpus[attempt], 0);
}

export function glanceAt(ledger: Ledger, now: number): Glance {
  const { view } = ledger;
  const { attempts } = view;
  const running = Array.from(view.liveAttempts)
    .filter((attempt) => attempts.hasRun[attempt])
    .sort((one, other) => attempts.start[one] - attempts.start[other])
    .slice(0, MOST_RUNNING_SHOWN)
    .map((attempt) => ({
      job: ledger.nameOf(attempts.job[attempt]),
      attempt: ledger.notes[attempt].number,
      node: view.cluster.nodes[attempts.node[attempt]]?.name,
      ageSeconds: Math.max(0, now - attempts.start[attempt]),
    }));
  const total = view.jobs.count - ledger.withdrawn.size;
  return {
    total,
    counts: countStates(view, (job) => !ledger.withdrawn.has(job)),
    isPaused: ledger.engine.isPaused,
    running,
    secondsLeft: secondsLeft(view, now),
  };
}

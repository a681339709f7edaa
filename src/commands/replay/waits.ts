import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";

/** A run shorter than this counts as this long in a bounded slowdown. */
export const SLOWDOWN_BOUND_SECONDS = 10;

/** The scored jobs, in order of arrival. A job that never started has a wait of NaN. */
export interface Sample {
  readonly firstJob: JobId;
  /** From when a job could first have started until it did. */
  readonly waitSeconds: Float64Array;
  /** The length of its first attempt. */
  readonly runSeconds: Float64Array;
}

export interface WaitMeasures {
  readonly jobs: number;
  readonly meanWaitSeconds: number;
  readonly longestWaitSeconds: number;
  /** The mean of max(1, (wait + run) / max(run, 10 s)). */
  readonly meanBoundedSlowdown: number;
  /** The mean of (wait + run) / run, over the jobs that ran for any time at all. */
  readonly meanSlowdown: number;
  /** The mean wait with each job weighted by its CPUs, which shows what large jobs pay. */
  readonly weightedWaitSeconds: number;
}

/** Sums up the waits of one group of jobs. */
export class WaitTally {
  jobs: number = 0;
  #waitSeconds = 0;
  #longestSeconds = 0;
  #boundedSlowdown = 0;
  #slowdown = 0;
  #timedJobs = 0;
  #cpuWaitSeconds = 0;
  #cpus = 0;

  add(waitSeconds: number, runSeconds: number, cpus: number): void {
    this.jobs++;
    this.#waitSeconds += waitSeconds;
    if (waitSeconds > this.#longestSeconds) this.#longestSeconds = waitSeconds;
    const bounded = (waitSeconds + runSeconds) / Math.max(runSeconds, SLOWDOWN_BOUND_SECONDS);
    this.#boundedSlowdown += Math.max(1, bounded);
    this.#cpuWaitSeconds += cpus * waitSeconds;
    this.#cpus += cpus;
    if (runSeconds === 0) return;
    this.#slowdown += 1 + waitSeconds / runSeconds;
    this.#timedJobs++;
  }

  measures(): WaitMeasures {
    return {
      jobs: this.jobs,
      meanWaitSeconds: this.#waitSeconds / this.jobs,
      longestWaitSeconds: this.#longestSeconds,
      meanBoundedSlowdown: this.#boundedSlowdown / this.jobs,
      meanSlowdown: this.#slowdown / this.#timedJobs,
      weightedWaitSeconds: this.#cpuWaitSeconds / this.#cpus,
    };
  }
}

export function firstAttemptOf({ jobs, attempts }: View, job: JobId): AttemptId {
  let attempt = jobs.lastAttempt[job];
  for (let left = jobs.attemptCount[job]; left > 1; left--) attempt = attempts.previous[attempt];
  return attempt;
}

/** When the last dependency of each job that has any came to its end. */
function dependenciesMet(view: View): Map<JobId, number> {
  const { jobs, attempts } = view;
  const openedAt = new Map<number, number>();
  for (let job = 0; job < jobs.count; job++) {
    for (const gate of view.gatesOf(job)) {
      const end = jobs.lastAttempt[job] === NONE ? -Infinity : attempts.end[jobs.lastAttempt[job]];
      openedAt.set(gate, Math.max(end, openedAt.get(gate) ?? end));
    }
  }
  const metAt = new Map<JobId, number>();
  for (const [gate, time] of openedAt) {
    for (const job of view.jobsBehind(gate)) metAt.set(job, Math.max(time, metAt.get(job) ?? time));
  }
  return metAt;
}

/** The waits of the jobs from `firstJob` up to, but not including, `endJob`. */
export function sampleOf(view: View, firstJob: JobId, endJob: JobId, hasGates: boolean): Sample {
  const { jobs, attempts } = view;
  const metAt = hasGates ? dependenciesMet(view) : undefined;
  const waitSeconds = new Float64Array(endJob - firstJob);
  const runSeconds = new Float64Array(endJob - firstJob);
  for (let job = firstJob; job < endJob; job++) {
    const attempt = firstAttemptOf(view, job);
    if (attempt === NONE) {
      waitSeconds[job - firstJob] = NaN;
      continue;
    }
    const ready = Math.max(jobs.submit[job], metAt?.get(job) ?? -Infinity);
    waitSeconds[job - firstJob] = Math.max(0, attempts.start[attempt] - ready);
    runSeconds[job - firstJob] = Math.max(0, attempts.end[attempt] - attempts.start[attempt]);
  }
  return { firstJob, waitSeconds, runSeconds };
}

/** Calls `visit` for each job of the sample that started. */
export function forEachStarted(
  { firstJob, waitSeconds, runSeconds }: Sample,
  visit: (job: JobId, waitSeconds: number, runSeconds: number) => void,
): void {
  for (let index = 0; index < waitSeconds.length; index++) {
    if (waitSeconds[index] >= 0) visit(firstJob + index, waitSeconds[index], runSeconds[index]);
  }
}

import { arrivalOf } from "../../backend/simulated/recorded-jobs.ts";
import type { History } from "../../core/history.ts";
import type { JobId } from "../../core/jobs.ts";
import { forEachStarted, type Sample, type WaitMeasures, WaitTally } from "./waits.ts";

const MOST_PERIODS = 12;
const LEAST_JOBS_A_PERIOD = 500;

/** How far a replay of the baseline is from what really happened, on the same jobs. */
export interface Fidelity {
  readonly recorded: WaitMeasures;
  readonly replayed: WaitMeasures;
  /** The errors are means over this many stretches of the history, so they cannot cancel out. */
  readonly periods: number;
  readonly waitErrorSeconds: number;
  readonly slowdownError: number;
}

function recordedWaitSeconds(history: History, row: number): number {
  const ready = history.eligible[row] > history.submit[row] ? history.eligible[row] : NaN;
  return history.start[row] - (ready || arrivalOf(history, row));
}

/** Whether the history says how long its jobs waited. Waits that are all zero say nothing. */
export function recordsWaits(history: History): boolean {
  for (let row = 0; row < history.length; row++) {
    if (recordedWaitSeconds(history, row) > 0) return true;
  }
  return false;
}

export function fidelityOf(
  history: History,
  rowOf: (job: JobId) => number,
  sample: Sample,
): Fidelity | undefined {
  const jobs = sample.waitSeconds.length;
  const periodCount = Math.min(MOST_PERIODS, Math.ceil(jobs / LEAST_JOBS_A_PERIOD));
  const pair = (): [WaitTally, WaitTally] => [new WaitTally(), new WaitTally()];
  const whole = pair();
  const periods = Array.from({ length: periodCount }, pair);
  forEachStarted(sample, (job, waitSeconds, runSeconds) => {
    const recordedSeconds = recordedWaitSeconds(history, rowOf(job));
    if (!(recordedSeconds >= 0)) return;
    const cpus = history.cpus[rowOf(job)] || 1;
    const period = periods[Math.floor(((job - sample.firstJob) * periodCount) / jobs)];
    for (const [recorded, replayed] of [whole, period]) {
      recorded.add(recordedSeconds, runSeconds, cpus);
      replayed.add(waitSeconds, runSeconds, cpus);
    }
  });
  const compared = periods.filter(([recorded]) => recorded.jobs > 0);
  if (compared.length === 0) return undefined;

  const errorIn = (measure: keyof WaitMeasures): number =>
    compared.reduce((sum, [recorded, replayed]) => {
      const error = Math.abs(recorded.measures()[measure] - replayed.measures()[measure]);
      return sum + (error * recorded.jobs) / whole[0].jobs;
    }, 0);
  return {
    recorded: whole[0].measures(),
    replayed: whole[1].measures(),
    periods: compared.length,
    waitErrorSeconds: errorIn("meanWaitSeconds"),
    slowdownError: errorIn("meanBoundedSlowdown"),
  };
}

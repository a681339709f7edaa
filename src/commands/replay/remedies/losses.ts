import { type AttemptId, type JobId, NONE } from "../../../core/jobs.ts";
import { OUTCOME_CODES, TIERS, type Tier } from "../../../core/outcome.ts";
import { GIB, HOUR } from "../../../core/units.ts";
import { MEMORY, TIME } from "../../../remedy/sizes.ts";
import type { Simulation } from "../simulate.ts";

export const LOSS_CAUSES = ["errors", "memory", "time", "interruptions", "stops"] as const;
export type LossCause = (typeof LOSS_CAUSES)[number];

const CAUSE_BY_OUTCOME: Readonly<Record<number, LossCause>> = {
  [OUTCOME_CODES.failed]: "errors",
  [OUTCOME_CODES["out-of-memory"]]: "memory",
  [OUTCOME_CODES.timeout]: "time",
  [OUTCOME_CODES.stopped]: "stops",
};

/** What one replay's failures and remedies came to. Every field is a sum, but the delays. */
export interface Losses {
  jobs: number;
  completed: number;
  /** Jobs that some attempt within their caps would complete. */
  savable: number;
  /** Of those, the ones that failed, were resized or never ran; and of these, the completed. */
  troubled: number;
  saved: number;
  /** Jobs that a remedy ended for good, and that would have completed. */
  wrongStops: number;
  failedAttempts: number;
  /** All that ran, whatever came of it. */
  cpuHours: number;
  gpuHours: number;
  /** Attempts that failed or were stopped, less the work that a later one inherited. */
  lostCpuHours: number;
  lostGpuHours: number;
  lostCpuHoursByCause: Record<LossCause, number>;
  /** The part of the loss in which each broken job first ran to its own error. */
  ownErrorCpuHours: number;
  /** Replicas that were not needed. */
  protectionCpuHours: number;
  protectionGpuHours: number;
  /** A person may have meant it, so it is not counted as lost. */
  cancelledCpuHours: number;
  /** The work of the savable jobs that did not complete. */
  undoneCpuHours: number;
  /** Under memory limits; and the part of that above the peak, where the peak is known. */
  heldGibHours: number;
  unusedGibHours: number;
  /** Of completed jobs, the mean time from arrival to the end beyond their own run time. */
  delaySecondsByTier: Partial<Record<Tier, number>>;
  /** Attempts whose fate rests on a need that was drawn, since history gives only a bound. */
  drawnAttempts: number;
  /** Whether nothing was drawn at all, neither a need nor a fault. */
  isExact: boolean;
}

function noLosses(): Losses {
  return {
    ...{ jobs: 0, completed: 0, savable: 0, troubled: 0, saved: 0, wrongStops: 0 },
    ...{ failedAttempts: 0, cpuHours: 0, gpuHours: 0, lostCpuHours: 0, lostGpuHours: 0 },
    lostCpuHoursByCause: { errors: 0, memory: 0, time: 0, interruptions: 0, stops: 0 },
    ...{ ownErrorCpuHours: 0, protectionCpuHours: 0, protectionGpuHours: 0 },
    ...{ cancelledCpuHours: 0, undoneCpuHours: 0, heldGibHours: 0, unusedGibHours: 0 },
    delaySecondsByTier: {},
    drawnAttempts: 0,
    isExact: true,
  };
}

/** The attempt that completed the job first, or NONE. */
function winnerOf({ engine }: Simulation, job: JobId): AttemptId {
  const { jobs, attempts } = engine.view;
  let winner = NONE;
  for (let at = jobs.lastAttempt[job]; at !== NONE; at = attempts.previous[at]) {
    if (attempts.outcome[at] !== OUTCOME_CODES.completed) continue;
    if (winner === NONE || attempts.end[at] <= attempts.end[winner]) winner = at;
  }
  return winner;
}

function addAttempts(losses: Losses, simulation: Simulation, job: JobId, winner: AttemptId): void {
  const { truth, machines } = simulation;
  const { jobs, attempts } = simulation.engine.view;
  let ownErrorCpuHours = 0;
  for (let at = jobs.lastAttempt[job]; at !== NONE; at = attempts.previous[at]) {
    if (!attempts.hasRun[at]) continue;
    const outcome = attempts.outcome[at];
    const hours = machines.ranSeconds(at) / HOUR;
    const [cpus, gpus] = [attempts.cpus[at], attempts.gpus[at]];
    const peakBytes = attempts.peakMemoryBytes[at];
    losses.cpuHours += cpus * hours;
    losses.gpuHours += gpus * hours;
    losses.heldGibHours += (attempts.memoryBytes[at] / GIB) * hours;
    if (peakBytes > 0) {
      losses.unusedGibHours += (Math.max(0, attempts.memoryBytes[at] - peakBytes) / GIB) * hours;
    }
    if (at === winner) continue;

    const wasOutrun =
      winner !== NONE && attempts.end[at] >= attempts.end[winner] && attempts.isCopy[winner];
    if (attempts.isCopy[at] || wasOutrun) {
      losses.protectionCpuHours += cpus * hours;
      losses.protectionGpuHours += gpus * hours;
    } else if (outcome === OUTCOME_CODES.cancelled) {
      losses.cancelledCpuHours += cpus * hours;
    } else {
      const lostHours = winner === NONE ? hours : hours - machines.keptSeconds(at) / HOUR;
      losses.failedAttempts++;
      losses.lostCpuHours += cpus * lostHours;
      losses.lostGpuHours += gpus * lostHours;
      losses.lostCpuHoursByCause[CAUSE_BY_OUTCOME[outcome] ?? "interruptions"] += cpus * lostHours;
      if (outcome === truth.ending[job] && machines.ranItsCourse(at))
        ownErrorCpuHours = cpus * hours;
    }
  }
  losses.ownErrorCpuHours += ownErrorCpuHours;
}

function addFate(losses: Losses, simulation: Simulation, job: JobId, isCompleted: boolean): void {
  const { truth } = simulation;
  const { view } = simulation.engine;
  const { jobs, attempts } = view;
  const last = jobs.lastAttempt[job];
  const mostBytes = jobs.askedMemoryBytes[job] && MEMORY.ceiling(view, job);
  const mostSeconds = jobs.askedLimitSeconds[job] && TIME.ceiling(view, job);
  if (!isCompleted && !truth.canComplete(job, mostBytes, mostSeconds)) return;
  losses.savable++;
  if (!isCompleted) {
    losses.troubled++;
    losses.undoneCpuHours += (jobs.cpus[job] * truth.workSeconds[job]) / HOUR;
    if (last !== NONE && attempts.outcome[last] === OUTCOME_CODES.stopped) losses.wrongStops++;
    return;
  }
  const wasRerun = jobs.attemptCount[job] > (attempts.isCopy[last] ? 2 : 1);
  if (
    wasRerun ||
    !truth.canComplete(job, jobs.askedMemoryBytes[job], jobs.askedLimitSeconds[job])
  ) {
    losses.troubled++;
    losses.saved++;
  }
}

/** Sums up the jobs from `firstJob` to just before `endJob`, in a simulation that is over. */
export function lossesOf(simulation: Simulation, firstJob: JobId, endJob: JobId): Losses {
  const { truth } = simulation;
  const { jobs, attempts } = simulation.engine.view;
  const losses = noLosses();
  const delays = TIERS.map(() => ({ seconds: 0, count: 0 }));
  for (let job = firstJob; job < endJob; job++) {
    if (simulation.wasTooLarge(job)) continue;
    const winner = winnerOf(simulation, job);
    losses.jobs++;
    addAttempts(losses, simulation, job, winner);
    addFate(losses, simulation, job, winner !== NONE);
    if (winner === NONE) continue;
    const delay = delays[jobs.tier[job]];
    delay.seconds += Math.max(0, attempts.end[winner] - jobs.submit[job] - truth.workSeconds[job]);
    delay.count++;
    losses.completed++;
  }
  for (const [tier, { seconds, count }] of delays.entries()) {
    if (count > 0) losses.delaySecondsByTier[TIERS[tier]] = seconds / count;
  }
  losses.drawnAttempts = truth.drawnAttempts;
  losses.isExact = simulation.isExact;
  return losses;
}

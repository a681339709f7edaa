import { availableParallelism, freemem } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { type PortableHistory, packHistory } from "./portable-history.ts";
import type { Simulation } from "./simulate.ts";
import { measure, type Study, simulate, type Trial, type TrialPlan } from "./trial.ts";

/** Below this many simulated jobs, starting a thread takes longer than it saves. */
const LEAST_JOBS_FOR_THREADS = 100_000;
const BYTES_PER_JOB = 600;
const STEPS_BETWEEN_REPORTS = 4096;

/** What the threads share. Each takes the next plan that nobody has, by the counter. */
export interface Assignment {
  readonly study: Study;
  readonly plans: readonly TrialPlan[];
  readonly counter: Int32Array;
}

export interface WorkerInput extends Assignment {
  readonly history: PortableHistory;
}

export type NumberedTrial = readonly [index: number, trial: Trial];

export interface TrialHooks {
  readonly onProgress?: (line: string) => void;
  /** Gets the first plan's simulation once it is over. */
  readonly onFirst?: (simulation: Simulation) => Promise<void>;
}

async function runTrial(
  history: History,
  { study, plans }: Assignment,
  index: number,
  { onProgress, onFirst }: TrialHooks,
): Promise<NumberedTrial> {
  const plan = plans[index];
  const simulation = await simulate(history, study, plan);
  for (let steps = 1; simulation.step(); steps++) {
    if (steps % STEPS_BETWEEN_REPORTS !== 0) continue;
    const percent = Math.floor((100 * simulation.engine.view.attempts.count) / history.length);
    onProgress?.(
      `Replay ${index + 1} of ${plans.length} (${plan.schedule}): ${Math.min(99, percent)}%`,
    );
  }
  const trial = measure(simulation, history, study, plan);
  if (index === 0) await onFirst?.(simulation);
  return [index, trial];
}

/** Runs trials until none is left to take. */
export async function workThrough(
  history: History,
  assignment: Assignment,
  hooks: TrialHooks = {},
): Promise<NumberedTrial[]> {
  const done: NumberedTrial[] = [];
  const take = (): number => Atomics.add(assignment.counter, 0, 1);
  for (let index = take(); index < assignment.plans.length; index = take()) {
    done.push(await runTrial(history, assignment, index, hooks));
  }
  return done;
}

function workerCount(history: History, trials: number): number {
  if (history.length * trials < LEAST_JOBS_FOR_THREADS) return 0;
  const roomFor = Math.floor(freemem() / (history.length * BYTES_PER_JOB));
  return Math.max(0, Math.min(trials, availableParallelism(), roomFor) - 1);
}

function resultOf(worker: Worker): Promise<NumberedTrial[] | Error> {
  return new Promise((resolve) => {
    worker.once("message", resolve);
    // An error loses its class on the way from another thread, but keeps its name.
    worker.once("error", (error) =>
      resolve(error.name === "InputError" ? new InputError(error.message) : error),
    );
  });
}

/** Runs every plan, on as many cores as help. The results do not depend on how many. */
export async function runTrials(
  history: History,
  study: Study,
  plans: readonly TrialPlan[],
  hooks: TrialHooks,
): Promise<Trial[]> {
  // The first plan is kept for this thread, which alone can hand its simulation over.
  const counter = new Int32Array(new SharedArrayBuffer(4)).fill(1);
  const assignment: Assignment = { study, plans, counter };
  const entry = new URL("../../../dist/commands/replay/trial-worker.js", import.meta.url);
  let workerData: WorkerInput | undefined;
  const workers = Array.from({ length: workerCount(history, plans.length) }, () => {
    workerData ??= { ...assignment, history: packHistory(history) };
    return new Worker(entry, { workerData });
  });
  const results = workers.map(resultOf);
  try {
    const done = [await runTrial(history, assignment, 0, hooks)];
    done.push(...(await workThrough(history, assignment, hooks)));
    for (const result of await Promise.all(results)) {
      if (!Array.isArray(result)) throw result;
      done.push(...result);
    }
    return done.sort(([one], [other]) => one - other).map(([, trial]) => trial);
  } finally {
    hooks.onProgress?.("");
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

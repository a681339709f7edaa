import { jobEnvironment } from "../../backend/slurm/environment.ts";
import { fitToSite } from "../../backend/slurm/fit.ts";
import { formatIndexes } from "../../backend/slurm/option-values.ts";
import { optionWords } from "../../backend/slurm/options.ts";
import { checkWithSlurm, type Kind, kindsOf } from "../../backend/slurm/preflight.ts";
import { INDEX_VARIABLE, placementOf, settingsOf } from "../../backend/slurm/settings.ts";
import { readSite, type Site } from "../../backend/slurm/site.ts";
import { rulesFor } from "../../backend/slurm/site-rules.ts";
import type { Batch, JobSpec } from "../../core/job-spec.ts";
import { DEFAULT_MEMORY_GROWTH, DEFAULT_TIME_GROWTH, JobState } from "../../core/jobs.ts";
import { findSource, listBatches } from "../../journal/batches.ts";
import { isStateFolder } from "../../journal/store.ts";
import { DEFAULT_STATE, readLedger, withStore } from "../ledger/open.ts";
import type { RunOptions } from "./options.ts";
import { prepareBatch } from "./prepare.ts";

/** Jobs that would go to Slurm alike. */
export interface PlannedJobs {
  name: string;
  jobCount: number;
  /** The arguments of sbatch, were they all to go in one call. */
  sbatch: string[];
  /** What they wait for, within the batch. */
  after: readonly string[];
  /** How far a request may grow. 0 where there is none to raise. */
  maxMemoryBytes: number;
  maxLimitSeconds: number;
  /** The site's limits on one array, and on the user's jobs in the queue, if it has any. */
  mostInArray: number;
  mostQueued?: number;
}

export interface SlurmPlan {
  source: string;
  /** Jobs that an earlier run completed, which are left out. */
  completedCount: number;
  submissions: PlannedJobs[];
}

export interface CheckedBatch {
  batch: Batch;
  fitted: JobSpec[];
  site: Site;
}

export function sayThrough({ onNotice }: RunOptions): (message: string) => void {
  return (message) => onNotice?.({ kind: "said", text: () => message });
}

/** Reads the batch and asks Slurm whether it would take it. It submits and writes nothing. */
export async function checkBatch(options: RunOptions): Promise<CheckedBatch> {
  const { batch } = await prepareBatch({ ...options, on: "slurm" });
  const env = jobEnvironment(process.env);
  const site = await readSite(env, sayThrough(options));
  const fitted = fitToSite(batch.jobs, site, options.slurm ?? {}, env);
  await checkWithSlurm(kindsOf(fitted), env);
  return { batch, fitted, site };
}

/** The jobs that have not completed as they now stand, and those that come after one of them. */
async function stillToRun(
  jobs: readonly JobSpec[],
  source: string,
  state: string,
): Promise<readonly JobSpec[]> {
  if (!isStateFolder(state)) return jobs;
  const identity = ({ key, command }: Pick<JobSpec, "key" | "command">): string =>
    JSON.stringify([key, command.run, command.env]);
  const completed = await withStore({ state }, async (store) => {
    const batch = listBatches(store).find(({ id }) => id === findSource(store, source)?.batch);
    const ledger = batch && readLedger(store, batch);
    const specs = ledger?.specs.filter(
      (_, job) => ledger.view.jobs.state[job] === JobState.completed,
    );
    return new Set(specs?.map(identity));
  });
  const due = new Set(jobs.filter((job) => !completed.has(identity(job))));
  for (let count = 0; count < due.size; ) {
    count = due.size;
    const gates = new Set([...due].flatMap((job) => job.gates));
    for (const job of jobs) if (job.after.some((gate) => gates.has(gate))) due.add(job);
  }
  return jobs.filter((job) => due.has(job));
}

function planOf({ jobs, options }: Kind, site: Site): PlannedJobs {
  const [{ request, command, after }] = jobs;
  const array = settingsOf(command).script?.array;
  const indexes = jobs.map((job, at) => (array ? Number(job.command.env[INDEX_VARIABLE]) : at));
  const throttle = array?.throttle ? `%${array.throttle}` : "";
  const { most } = rulesFor(site, placementOf(options)).ceilings.queuedJobs;
  return {
    name: request.name,
    jobCount: jobs.length,
    sbatch: optionWords({
      "job-name": request.name,
      ...((array || jobs.length > 1) && { array: formatIndexes(indexes) + throttle }),
      ...options,
    }),
    after,
    maxMemoryBytes:
      request.memoryBytes &&
      (request.maxMemoryBytes || request.memoryBytes * DEFAULT_MEMORY_GROWTH),
    maxLimitSeconds:
      request.limitSeconds &&
      (request.maxLimitSeconds || request.limitSeconds * DEFAULT_TIME_GROWTH),
    mostInArray: site.mostArrayTasks,
    mostQueued: most === Infinity ? undefined : most,
  };
}

/** What a run would submit. */
export async function dryRunOnSlurm(options: RunOptions): Promise<SlurmPlan> {
  const { batch, fitted, site } = await checkBatch(options);
  const due = await stillToRun(fitted, batch.source, options.state ?? DEFAULT_STATE);
  return {
    source: batch.source,
    completedCount: fitted.length - due.length,
    submissions: kindsOf(due).map((kind) => planOf(kind, site)),
  };
}

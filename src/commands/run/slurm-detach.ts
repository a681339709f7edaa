import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serialize } from "node:v8";
import {
  controllerLog,
  findController,
  submitController,
} from "../../backend/slurm/controller-job.ts";
import { jobEnvironment } from "../../backend/slurm/environment.ts";
import { digestOf, replaceFile } from "../../backend/slurm/records.ts";
import { InputError } from "../../core/errors.ts";
import { currentHolder } from "../../journal/lease.ts";
import { Store } from "../../journal/store.ts";
import { DEFAULT_STATE } from "../ledger/open.ts";
import type { RunOptions } from "./options.ts";
import { checkBatch, sayThrough } from "./slurm-plan.ts";

const MAIN = fileURLToPath(new URL("../../cli/main.js", import.meta.url));

export interface Detached {
  /** It completes when every job has, so `--dependency=afterok` can wait for it. */
  jobId: string;
  /** False if the batch had a controller in the queue already. */
  isNew: boolean;
  log: string;
}

/**
 * Runs the controller as a Slurm job. `words` are what follows `forestall run` for these options.
 * The batch is read now, so that no later edit and no end of standard input can change it.
 */
export async function detachOnSlurm(
  options: RunOptions,
  words: readonly string[],
): Promise<Detached> {
  const { batch, fitted, site } = await checkBatch(options);
  const env = jobEnvironment(process.env);
  const store = Store.create(options.state ?? DEFAULT_STATE);
  try {
    const folder = join(realpathSync(store.folder), `controller-${digestOf(batch.source)}`);
    const log = controllerLog(folder);
    const known = await findController(folder, env);
    if (known !== undefined) return { jobId: known, isNew: false, log };
    const holder = currentHolder(store);
    if (holder !== undefined) {
      throw new InputError(
        `Another Forestall is already running with the state in ${store.folder} (process ${holder.pid} on ${holder.host}). End it first, which cancels nothing: kill ${holder.pid}.`,
      );
    }
    const snapshot = join(folder, "batch.json");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Unlike JSON, this keeps one copy of what the jobs of a sweep share.
    replaceFile(snapshot, serialize(batch));
    const command = [process.execPath, MAIN, "run", `--snapshot=${snapshot}`];
    const job = {
      folder,
      command,
      words,
      jobs: fitted,
      sbatch: options.slurm?.controllerSbatch ?? [],
    };
    return { jobId: await submitController(job, site, env, sayThrough(options)), isNew: true, log };
  } finally {
    store.close();
  }
}

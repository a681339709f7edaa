import { isSlurmScript } from "../../batch/kind.ts";
import { readBatch } from "../../batch/read.ts";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { Batch } from "../../core/job-spec.ts";
import { nodesFrom } from "../capacity.ts";
import type { Venue } from "./backends.ts";
import { checkFit } from "./check-fit.ts";
import type { RunOptions } from "./options.ts";

/** Where jobs run unless the user says: a Slurm script on Slurm, and all else here. */
export async function defaultBackend(jobs: string | Batch): Promise<"local" | "slurm"> {
  return typeof jobs === "string" && (await isSlurmScript(jobs)) ? "slurm" : "local";
}

/** Reads and checks the jobs, before anything is written or started. */
export async function prepareBatch(options: RunOptions): Promise<{ batch: Batch; venue: Venue }> {
  const { jobs, on = await defaultBackend(jobs), scriptArguments = [] } = options;
  const hasCapacity =
    (options.cpus ?? options.memoryBytes ?? options.gpus ?? options.cluster) !== undefined;
  if (on !== "local" && hasCapacity) {
    throw new InputError(
      "--cpus, --memory, --gpus and --cluster describe this machine. A cluster knows its own.",
    );
  }
  if (on === "slurm") {
    const { readForSlurm } = await import("./on-slurm.ts");
    const slurm = options.slurm ?? {};
    const batch =
      typeof jobs === "string" ? await readForSlurm(jobs, slurm, scriptArguments) : jobs;
    return { batch, venue: { on, options: slurm } };
  }
  if (scriptArguments.length > 0) {
    throw new InputError(
      `Give one jobs file, and not also "${scriptArguments[0]}". \`forestall add\` adds more to a run.`,
    );
  }
  const batch = typeof jobs === "string" ? await readBatch(jobs) : jobs;
  if (typeof on === "function") return { batch, venue: { on: "custom", open: on } };
  if (on === "kubernetes") return { batch, venue: { on, options: options.kubernetes ?? {} } };

  const { thisMachine } = await import("../../backend/local/machine.ts");
  const nodes = await nodesFrom(options, [thisMachine()]);
  checkFit(batch.jobs, nodes);
  return { batch, venue: { on: "local", nodes } };
}

/** The histories to learn from, besides the state folder's own. */
export async function outsideHistories(options: RunOptions, venue: Venue): Promise<History[]> {
  const { history = [], onNotice } = options;
  const found: (History | undefined)[] = [];
  if (!Array.isArray(history)) {
    found.push(history as History);
  } else if (history.length > 0) {
    const { loadHistory } = await import("../load-history.ts");
    found.push((await loadHistory(history, options.historyOptions)).history);
  }
  if (venue.on === "slurm") {
    const { recentSlurmHistory } = await import("./on-slurm.ts");
    found.push(
      await recentSlurmHistory((message) => onNotice?.({ kind: "said", text: () => message })),
    );
  }
  return found.filter((one) => one !== undefined);
}

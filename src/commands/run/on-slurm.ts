import { readFile } from "node:fs/promises";
import { deserialize } from "node:v8";
import { optionsInEnvironment } from "../../backend/slurm/environment.ts";
import { type SlurmOptions, settingsOf } from "../../backend/slurm/settings.ts";
import { readBatch } from "../../batch/read.ts";
import { InputError, SurroundingsError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { Batch } from "../../core/job-spec.ts";

const RECENT = "14d";

/** Reads any batch. A Slurm script gets its arguments, and the options that overrule its own. */
export async function readForSlurm(
  path: string,
  { sbatch = [], snapshot }: SlurmOptions,
  args: readonly string[],
): Promise<Batch> {
  if (snapshot !== undefined) return deserialize(await readFile(snapshot));
  const inherited = optionsInEnvironment(process.env, true);
  const batch = await readBatch(path, { inherited, options: sbatch, args });
  if (args.length > 0 && !batch.jobs.some(({ command }) => settingsOf(command).script)) {
    throw new InputError(
      `${path} is not a Slurm script, so it takes no "${args[0]}". Leave it out.`,
    );
  }
  return batch;
}

/** The user's own jobs of late. A run does not need them, so it goes on without. */
export async function recentSlurmHistory(
  say: (message: string) => void,
): Promise<History | undefined> {
  const { loadHistory } = await import("../load-history.ts");
  try {
    return (await loadHistory([], { on: "slurm", since: RECENT })).history;
  } catch (error) {
    if (error instanceof SurroundingsError)
      say("Slurm's accounting has no history to give. Going on without.");
    else if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}

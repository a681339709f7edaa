import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../core/errors.ts";
import type { Batch } from "../core/job-spec.ts";
import { readCommandList } from "./command-list.ts";
import { kindOfBatch } from "./kind.ts";
import type { Invocation } from "./sbatch.ts";
import { readText, STANDARD_INPUT } from "./text.ts";

/**
 * Reads a jobs file, a Slurm script or a list of commands; `-` is standard input. With the
 * `invocation` of a run on Slurm, any script is a Slurm script.
 */
export async function readBatch(path: string, invocation?: Invocation): Promise<Batch> {
  const name = path === "-" ? STANDARD_INPUT : path;
  const text = await readText(path, name);
  const source = sourceOf(path);
  const origin = { name, folder: dirname(source) };

  const kind = kindOfBatch(path, text);
  if (kind === "jobs-file") {
    const { readJobsFile } = await import("./jobs-file.ts");
    return { source, jobs: await readJobsFile(text, origin) };
  }
  if (kind === "slurm-script" || (kind === "script" && invocation)) {
    const { readSbatch } = await import("./sbatch.ts");
    return { source, jobs: readSbatch(name, text, invocation) };
  }
  if (kind === "script") {
    throw new InputError(
      `${name}:1: this is a script, whose lines may depend on each other. Name it under "run:" ` +
        `in a jobs file, or remove its first line if each line is a job of its own.`,
    );
  }
  return { source, jobs: readCommandList(text, origin) };
}

/** A pipe, such as the shell's `<(...)`, has no folder of its own: it is like standard input. */
function sourceOf(path: string): string {
  const isStream = path === "-" || path.startsWith("/dev/std") || !statSync(path).isFile();
  return isStream ? join(process.cwd(), "-") : join(realpathSync(dirname(path)), basename(path));
}

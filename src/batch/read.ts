import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "../core/errors.ts";
import type { Batch } from "../core/job-spec.ts";
import { readCommandList } from "./command-list.ts";
import { readText, STANDARD_INPUT } from "./text.ts";

const JOBS_FILE_NAME = /\.(ya?ml|json)$/i;
const JOBS_FILE_TEXT = /^\{?\s{0,8}"?(jobs|defaults)"?:(\s|\[|\{|$)/m;

/** Reads a jobs file, a Slurm script or a list of commands; `-` is standard input. */
export async function readBatch(path: string): Promise<Batch> {
  const name = path === "-" ? STANDARD_INPUT : path;
  const text = await readText(path, name);
  const source = sourceOf(path);
  const origin = { name, folder: dirname(source) };

  if (JOBS_FILE_NAME.test(path) || (!text.startsWith("#!") && JOBS_FILE_TEXT.test(text))) {
    const { readJobsFile } = await import("./jobs-file.ts");
    return { source, jobs: await readJobsFile(text, origin) };
  }
  if (/\.sbatch$/i.test(path) || /^#SBATCH\s/m.test(text)) {
    const { readSbatch } = await import("./sbatch.ts");
    return readSbatch(path, text);
  }
  if (text.startsWith("#!")) {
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

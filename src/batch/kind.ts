import { statSync } from "node:fs";
import { readText } from "./text.ts";

export type BatchKind = "jobs-file" | "slurm-script" | "script" | "list";

const JOBS_FILE_NAME = /\.(ya?ml|json)$/i;
const JOBS_FILE_TEXT = /^\{?\s{0,8}"?(jobs|defaults)"?:(\s|\[|\{|$)/m;

export function kindOfBatch(path: string, text: string): BatchKind {
  const isScript = text.startsWith("#!");
  if (JOBS_FILE_NAME.test(path) || (!isScript && JOBS_FILE_TEXT.test(text))) return "jobs-file";
  if (/\.(sbatch|slurm)$/i.test(path) || /^#SBATCH\s/m.test(text)) return "slurm-script";
  return isScript ? "script" : "list";
}

/** Whether a path names a Slurm script. A pipe, which can be read only once, is left unread. */
export async function isSlurmScript(path: string): Promise<boolean> {
  if (JOBS_FILE_NAME.test(path) || !statSync(path, { throwIfNoEntry: false })?.isFile())
    return false;
  return kindOfBatch(path, await readText(path)) === "slurm-script";
}

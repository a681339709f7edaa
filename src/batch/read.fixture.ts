import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "../../test/cli.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { readBatch } from "./read.ts";

/** Reads the first of these files, in a folder that holds them all. Messages leave that out. */
export async function readFiles(
  files: Record<string, string | Buffer>,
  folder: string = scratchFolder(),
): Promise<readonly JobSpec[]> {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  try {
    return (await readBatch(join(folder, Object.keys(files)[0]))).jobs;
  } catch (error) {
    (error as Error).message = (error as Error).message.replaceAll(`${folder}/`, "");
    throw error;
  }
}

export const readYaml = (text: string): Promise<readonly JobSpec[]> =>
  readFiles({ "jobs.yaml": text });
export const keysOf = (jobs: readonly JobSpec[]): string[] => jobs.map(({ key }) => key);
export const variablesOf = (jobs: readonly JobSpec[]): object[] =>
  jobs.map(({ command }) => command.env);

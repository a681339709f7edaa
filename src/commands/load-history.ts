import { InputError } from "../core/errors.ts";
import type { History } from "../core/history.ts";
import type { ReadOptions } from "../history/options.ts";
import { Sources } from "../history/read.ts";
import { type Reading, Tally } from "../history/reading.ts";

export type { LeftOut, Reading } from "../history/reading.ts";

export interface HistoryOptions extends ReadOptions {
  /** Asks Slurm's accounting, besides reading any files. */
  on?: "slurm";
  /** Only attempts that had not ended by then: a date, or a length of time ago such as `30d`. */
  since?: string;
  /** With `on`, everyone's jobs and not only the caller's. */
  allUsers?: boolean;
  /** Replaces every name, in the history and in the reading, so that both can be passed on. */
  anonymize?: boolean;
  /** Called once for each kind of damage met, since a result may not show the reading. */
  onWarning?: (line: string) => void;
}

export interface LoadedHistory {
  history: History;
  reading: Reading;
}

function countJobs({ job, length }: History): number {
  const isSeen = new Uint8Array(job.labels.size);
  let count = 0;
  for (let row = 0; row < length; row++) {
    count += 1 - isSeen[job.codes[row]];
    isSeen[job.codes[row]] = 1;
  }
  return count;
}

/** Reads files, folders, state folders and standard input (`-`) into one attempts table. */
export async function loadHistory(
  paths: readonly string[],
  options: HistoryOptions = {},
): Promise<LoadedHistory> {
  if (paths.length === 0 && options.on === undefined) {
    throw new InputError("Name a history: files, folders, - for standard input, or --on slurm.");
  }
  const tally = new Tally();
  const sources = new Sources(options, tally);
  try {
    for (const path of new Set(paths)) await sources.readPath(path);
  } finally {
    options.onProgress?.("");
  }
  const parts = sources.finish();
  const history =
    parts.length === 1 ? parts[0] : (await import("../history/combine.ts")).joinHistories(parts);
  const reading = tally.close(history.length, countJobs(history));
  for (const { isDamage, rows, reason, example } of reading.leftOut) {
    if (isDamage) options.onWarning?.(`${example}. Left out for ${reason}: ${rows} in all.`);
  }
  return { history, reading };
}

/** Writes the attempts table as CSV or Parquet, by the path's extension. */
export async function saveAttempts(history: History, path: string): Promise<void> {
  await (await import("../history/write.ts")).saveAttempts(history, path);
}

/** Refuses a path that `saveAttempts` would refuse. Call it before long work. */
export async function checkAttemptsPath(path: string): Promise<void> {
  await (await import("../history/write.ts")).checkTablePath(path, "--attempts");
}

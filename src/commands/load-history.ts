import { InputError } from "../core/errors.ts";
import { type History, textAt } from "../core/history.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { DAY, formatDuration } from "../core/units.ts";
import { openChunks } from "../history/input/open.ts";
import { parseMoment } from "../history/moment.ts";
import type { ReadOptions } from "../history/options.ts";
import { rowsWhere } from "../history/order.ts";
import { Sources } from "../history/read.ts";
import { type Reading, Tally } from "../history/reading.ts";

export type { Reading } from "../history/reading.ts";

const USUAL_PERIOD = "30d";

export interface HistoryOptions extends ReadOptions {
  /** Asks Slurm's accounting, besides reading any files. */
  on?: "slurm";
  /** Only attempts that had not ended by then: a date, or a length of time ago such as `30d`. */
  since?: string;
  /** With `on`, everyone's jobs and not only the caller's. */
  allUsers?: boolean;
  /** With `on`, gives up waiting for the accounting. */
  signal?: AbortSignal;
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

async function askAccounting(
  sources: Sources,
  tally: Tally,
  options: HistoryOptions,
): Promise<void> {
  const [{ sacctDump }, { HISTORY_FIELDS }] = await Promise.all([
    import("../backend/slurm/sacct/dump.ts"),
    import("../history/slurm/fields.ts"),
  ]);
  const { since = USUAL_PERIOD, allUsers = false } = options;
  const now = Date.now() / 1000;
  // sacct cannot count back past 1970.
  const agoSeconds = now - Math.max(DAY, parseMoment("--since", since, options));
  options.onProgress?.("Waiting for sacct");
  const dump = sacctDump({ fields: HISTORY_FIELDS, agoSeconds, allUsers, signal: options.signal });
  await sources.readInput(await openChunks("sacct", dump), "sacct");
  const period = `of the last ${formatDuration(Math.max(0, agoSeconds))}`;
  tally.note(
    allUsers
      ? `sacct was asked for all users' jobs ${period}. A site with PrivateData=jobs shows you only your own.`
      : `sacct was asked for your own jobs ${period}. Add --all-users for everyone's.`,
  );
}

async function keepSince(
  history: History,
  since: string,
  tally: Tally,
  options: ReadOptions,
): Promise<History> {
  const from = parseMoment("--since", since, options, history.hasDates || history.length === 0);
  const { end, start, submit, outcome } = history;
  const isEarly = (row: number): boolean =>
    outcome[row] !== OUTCOME_CODES.unfinished && (end[row] || start[row] || submit[row]) < from;
  const rows = rowsWhere(history.length, (row) => !isEarly(row));
  if (rows.length === history.length) return history;
  if (rows.length === 0) {
    throw new InputError(
      `--since ${since}: every attempt had ended by then. Name an earlier time.`,
    );
  }
  const first = textAt(
    history.job,
    outcome.findIndex((_, row) => isEarly(row)),
  );
  tally.leaveOut(
    "an attempt that ended before --since",
    `job ${first}`,
    history.length - rows.length,
  );
  return (await import("../history/combine.ts")).selectRows(history, rows);
}

/** Reads files, folders, state folders and standard input (`-`) into one attempts table. */
export async function loadHistory(
  paths: readonly string[],
  options: HistoryOptions = {},
): Promise<LoadedHistory> {
  if (paths.length === 0 && options.on === undefined) {
    throw new InputError("Name a history: files, folders, - for standard input, or --on slurm.");
  }
  if (options.allUsers && options.on === undefined) {
    throw new InputError("--all-users needs --on slurm. A file holds whose jobs it holds.");
  }
  const tally = new Tally();
  const sources = new Sources(options, tally);
  try {
    for (const path of new Set(paths)) await sources.readPath(path);
    if (options.on) await askAccounting(sources, tally, options);
  } finally {
    options.onProgress?.("");
  }
  const parts = sources.finish();
  let history =
    parts.length === 1 ? parts[0] : (await import("../history/combine.ts")).joinHistories(parts);
  if (options.since !== undefined && paths.length > 0)
    history = await keepSince(history, options.since, tally, options);
  const reading = tally.close(history.length, countJobs(history));
  for (const { isDamage, rows, reason, example } of reading.leftOut) {
    if (isDamage) options.onWarning?.(`${example}. Left out for ${reason}: ${rows} in all.`);
  }
  if (!options.anonymize) return { history, reading };
  const { anonymousHistory, anonymousReading } = await import("../history/anonymize.ts");
  return { history: anonymousHistory(history), reading: anonymousReading(reading) };
}

/** Writes the attempts table as CSV or Parquet, by the path's extension. */
export async function saveAttempts(history: History, path: string): Promise<void> {
  await (await import("../history/write.ts")).saveAttempts(history, path);
}

/** Refuses a path that `saveAttempts` would refuse. Call it before long work. */
export async function checkAttemptsPath(path: string): Promise<void> {
  await (await import("../history/write.ts")).checkTablePath(path, "--attempts");
}

import { Dictionary } from "./dictionary.ts";

/** Text as codes. Code 0 is unknown, and its label is the empty string. */
export interface TextColumn {
  readonly codes: Int32Array;
  /** A `Dictionary` will do; a reader of numeric ids may make its labels on demand instead. */
  readonly labels: { readonly size: number; label(code: number): string };
}

export const TEXT_COLUMNS = [
  "cluster",
  "job",
  "user",
  "account",
  "name",
  "queue",
  /** The ids of the jobs that this one waited for, as a JSON array. */
  "after",
  /** Node names, joined by commas. */
  "nodes",
] as const;

/** NaN is unknown. Times are seconds, and a request is for the whole job. */
export const NUMBER_COLUMNS = [
  "attempt",
  "priority",
  /** An index into `TIERS`. */
  "tier",
  "submit",
  "eligible",
  "start",
  "end",
  "cpus",
  "memoryBytes",
  "gpus",
  "diskBytes",
  "nodeCount",
  "tasks",
  "limitSeconds",
  /** 0 or 1. */
  "idempotent",
  "peakMemoryBytes",
  "cpuSeconds",
  "exitCode",
  /** 0 or 1. */
  "hiddenFailure",
  /** The run time, where the source gives one that `end - start` does not: see `runSeconds`. */
  "elapsedSeconds",
] as const;

export type TextColumnName = (typeof TEXT_COLUMNS)[number];
export type NumberColumnName = (typeof NUMBER_COLUMNS)[number];

/** A column that only some source has. A forecast may use it only if known at submission. */
export interface ExtraColumn {
  readonly name: string;
  readonly known: "at-submission" | "afterwards";
  readonly values: Float64Array | TextColumn;
}

/** What a source says of the machine that it ran on. */
export interface RecordedCapacity {
  readonly cpus?: number;
  readonly memoryBytes?: number;
  readonly gpus?: number;
  readonly nodeCount?: number;
}

/**
 * The attempts table: one row an attempt, in any order. Rows with one `job` code are attempts of
 * one job, so two jobs whose source reused an id get two codes with the same label. Columns are
 * read-only, and the absent ones share their storage.
 */
export type History = Readonly<
  Record<TextColumnName, TextColumn> & Record<NumberColumnName, Float64Array>
> & {
  readonly length: number;
  /** Indexes into `OUTCOMES`. */
  readonly outcome: Uint8Array;
  readonly extras: readonly ExtraColumn[];
  /** Whether times are Unix time or the trace's own clock. */
  readonly hasDates: boolean;
  readonly capacity: RecordedCapacity;
};

/** A history from the columns that a source has. The rest are unknown. */
export function historyFrom(given: Partial<History> & Pick<History, "job" | "outcome">): History {
  const length = given.outcome.length;
  const noNumbers = new Float64Array(length).fill(NaN);
  const noText: TextColumn = { codes: new Int32Array(length), labels: new Dictionary() };
  return {
    ...Object.fromEntries(TEXT_COLUMNS.map((name) => [name, given[name] ?? noText])),
    ...Object.fromEntries(NUMBER_COLUMNS.map((name) => [name, given[name] ?? noNumbers])),
    length,
    outcome: given.outcome,
    extras: given.extras ?? [],
    hasDates: given.hasDates ?? false,
    capacity: given.capacity ?? {},
  } as History;
}

export function textAt(column: TextColumn, row: number): string {
  return column.labels.label(column.codes[row]);
}

/** How long an attempt ran, or NaN. A source may know this and not know when. */
export function runSeconds(history: History, row: number): number {
  const elapsed = history.elapsedSeconds[row];
  return Number.isNaN(elapsed) ? history.end[row] - history.start[row] : elapsed;
}

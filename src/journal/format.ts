import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Decision } from "../core/decisions.ts";
import type { Event } from "../core/events.ts";
import type { JobSpec } from "../core/job-spec.ts";
import type { JobId } from "../core/jobs.ts";

export const JOURNAL_FILE = "journal.sqlite";

/**
 * A change to the tables, the tails or what an `Entry` holds needs a new version and a migration.
 * Version 1 had no tails, and is otherwise the same.
 */
export const FORMAT_VERSION = 2;

export const SCHEMA: string = `
  PRAGMA user_version = ${FORMAT_VERSION};
  CREATE TABLE batches (
    id INTEGER PRIMARY KEY, token TEXT NOT NULL, backend TEXT NOT NULL, capacity TEXT NOT NULL,
    turn INTEGER NOT NULL);
  -- The jobs files of each batch: the one that was run, then those that were added.
  CREATE TABLE sources (
    id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, path TEXT NOT NULL, relative_path TEXT NOT NULL);
  -- The record itself. Applying a batch's entries in order rebuilds its engine.
  CREATE TABLE entries (id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, body NOT NULL);
  CREATE INDEX entries_by_batch ON entries (batch);
  -- The same attempts as rows of the attempts table, so that reading history needs no engine.
  CREATE TABLE attempts (
    batch INTEGER NOT NULL, attempt INTEGER NOT NULL, row TEXT NOT NULL, UNIQUE (batch, attempt));
  CREATE TABLE controller (
    id TEXT NOT NULL, batch INTEGER, machine TEXT NOT NULL, host TEXT NOT NULL,
    pid INTEGER NOT NULL, born TEXT NOT NULL, beat_at REAL NOT NULL);
  CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT, controller TEXT NOT NULL, body TEXT NOT NULL, answer TEXT);
`;

/** A job as listed. Its request holds only what differs from the defaults. */
export type StoredSpec = Omit<JobSpec, "request"> & { request: Partial<JobSpec["request"]> };

export type Entry =
  /** A job was listed for the first time, or differently. `source` is a row of `sources`. */
  | { kind: "listed"; job: JobId; source: number; spec: StoredSpec }
  /** These jobs are no longer in their file. They keep their results, should they come back. */
  | { kind: "withdrawn"; jobs: readonly JobId[] }
  | Exclude<Event, { kind: "ticked" | "submitted" | "revised" | "adopted" | "refitted" }>
  | Decision;

export interface TimedEntry {
  at: number;
  entry: Entry;
}

/** JSON has no Infinity, but it reads a number this large as one. */
const INFINITY = "1e999";
/** A sweep repeats its command for every job, so a long group shrinks some twentyfold. */
const DEFLATE_FROM_LENGTH = 16_000;

function encodeEntry(entry: Entry): string {
  if (entry.kind !== "reconfigured" && entry.kind !== "windowChanged") return JSON.stringify(entry);
  const marked = JSON.stringify(entry, (_, value) => (value === Infinity ? [INFINITY, 0] : value));
  return marked.replaceAll(`["${INFINITY}",0]`, INFINITY);
}

export function entriesAsJson(entries: readonly TimedEntry[]): string {
  const items = entries.map(({ at, entry }) => `{"at":${at},"entry":${encodeEntry(entry)}}`);
  return `[${items.join(",")}]`;
}

/** A row of `entries` holds a group of them as a JSON array: as text, or if long, deflated. */
export function encodeEntries(entries: readonly TimedEntry[]): string | Uint8Array {
  const text = entriesAsJson(entries);
  return text.length < DEFLATE_FROM_LENGTH ? text : deflateRawSync(text, { level: 1 });
}

export function decodeEntries(body: string | Uint8Array): TimedEntry[] {
  return JSON.parse(typeof body === "string" ? body : inflateRawSync(body).toString());
}

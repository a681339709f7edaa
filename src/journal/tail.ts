import { closeSync, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { decodeEntries, entriesAsJson, type TimedEntry } from "./format.ts";

const tailPath = (folder: string, batch: number): string => join(folder, `batch-${batch}.tail`);

/** Seeded with the row that the line follows, so that a line left from before fails like a torn one. */
const lineOf = (json: string, afterRow: number): string => `${crc32(json, afterRow)} ${json}`;

/**
 * A batch's newest entries, in a file beside the database until the next commit takes them in. They
 * outlast a kill but not a power cut, and cost a hundredth of a commit. SQLite's own write-ahead log
 * would do the same, but not safely for a reader on another host.
 */
export class Tail {
  readonly #path: string;
  #file: number | undefined;
  #afterRow = 0;
  #position = 0;

  constructor(folder: string, batch: number) {
    this.#path = tailPath(folder, batch);
  }

  /** Says whether the entries were written. They follow the row of `entries` with this id. */
  append(afterRow: number, entries: readonly TimedEntry[]): boolean {
    if (afterRow !== this.#afterRow) this.#position = 0;
    this.#afterRow = afterRow;
    const line = `${lineOf(entriesAsJson(entries), afterRow)}\n`;
    try {
      this.#file ??= openSync(this.#path, "w", 0o600);
      const written = writeSync(this.#file, line, this.#position);
      this.#position += written;
      return written === Buffer.byteLength(line);
    } catch {
      return false;
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** Only for when the database has all that the file held. */
  remove(): void {
    this.close();
    rmSync(this.#path, { force: true });
  }
}

/** The entries that follow the row of `entries` with this id, and are not yet in the database. */
export function readTail(folder: string, batch: number, afterRow: number): TimedEntry[] {
  let text: string;
  try {
    text = readFileSync(tailPath(folder, batch), "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
  const groups: TimedEntry[][] = [];
  for (const line of text.split("\n")) {
    const json = line.slice(line.indexOf(" ") + 1);
    if (line !== lineOf(json, afterRow)) break;
    groups.push(decodeEntries(json));
  }
  return groups.flat();
}

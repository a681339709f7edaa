import { decodeEntries, encodeEntries, type TimedEntry } from "./format.ts";
import type { Store } from "./store.ts";
import { readTail } from "./tail.ts";

/** A reader takes this many rows at a time, so that it never keeps the controller waiting. */
const PAGE = 5000;
const ENTRIES_A_ROW = 250;

/** Returns the id of the last row that they took, if there were any. */
export function appendEntries(
  store: Store,
  batch: number,
  entries: readonly TimedEntry[],
): number | undefined {
  let row: number | undefined;
  for (let from = 0; from < entries.length; from += ENTRIES_A_ROW) {
    const body = encodeEntries(entries.slice(from, from + ENTRIES_A_ROW));
    row = Number(store.run("INSERT INTO entries VALUES (NULL, ?, ?)", batch, body).lastInsertRowid);
  }
  return row;
}

/** Follows a batch's entries, through the database and on into its tail. */
export class EntryReader {
  lastRow: number = 0;
  /** What was read from the tail. The next rows of the database will begin with the same. */
  tail: readonly TimedEntry[] = [];
  readonly #store: Store;
  readonly #batch: number;

  constructor(store: Store, batch: number) {
    this.#store = store;
    this.#batch = batch;
  }

  /** The entries that are new since the last call. */
  *news(): Generator<TimedEntry> {
    const lastRowBefore = this.lastRow;
    let known = this.tail.length;
    for (const timed of this.#newRows()) if (known-- <= 0) yield timed;
    if (this.lastRow !== lastRowBefore) this.tail = [];

    const news = readTail(this.#store.folder, this.#batch, this.lastRow).slice(this.tail.length);
    this.tail = this.tail.concat(news);
    yield* news;
  }

  *#newRows(): Generator<TimedEntry> {
    const store = this.#store;
    const sql = `SELECT id, body FROM entries WHERE batch = ? AND id > ? ORDER BY id LIMIT ${PAGE}`;
    for (let count = PAGE; count === PAGE; ) {
      const rows = store.all<{ id: number; body: string | Uint8Array }>(
        sql,
        this.#batch,
        this.lastRow,
      );
      count = rows.length;
      for (const { id, body } of rows) {
        yield* store.decoded(() => decodeEntries(body));
        this.lastRow = id;
      }
    }
  }
}

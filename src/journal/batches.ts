import { randomBytes } from "node:crypto";
import { join, relative, resolve } from "node:path";
import type { HistoryRow } from "../core/history-rows.ts";
import type { AttemptId } from "../core/jobs.ts";
import type { Resources } from "../core/nodes.ts";
import type { Store } from "./store.ts";

export interface BatchRecord {
  id: number;
  /** Names the batch on a shared cluster. */
  token: string;
  /** The backend that it last ran on and its options, as JSON. */
  backend: string;
}

export interface SourceRecord {
  id: number;
  batch: number;
  path: string;
}

/** Those that have run, the latest first. */
export function listBatches(store: Store): BatchRecord[] {
  return store.all("SELECT id, token, backend FROM batches WHERE turn > 0 ORDER BY turn DESC");
}

/** The batch of a jobs file, and the file's id. Both are made if need be. */
export function batchFor(store: Store, path: string): { batch: BatchRecord; source: number } {
  const known = findSource(store, path);
  const token = `f${randomBytes(5).toString("hex")}`;
  const id =
    known?.batch ??
    Number(store.run("INSERT INTO batches VALUES (NULL, ?, '{}', '{}', 0)", token).lastInsertRowid);
  const [batch] = store.all<BatchRecord>("SELECT id, token, backend FROM batches WHERE id = ?", id);
  return { batch, source: saveSource(store, id, path, known?.id) };
}

/** Where a batch's logs and its backend's records are. */
export function batchFolder(store: Store, batch: BatchRecord): string {
  return join(store.folder, `batch-${batch.id}`);
}

/** Makes it the newest batch, whatever the clock says. */
export function markRun(
  store: Store,
  batch: BatchRecord,
  backend: unknown,
  total: Resources,
): void {
  const isKnown = ([, amount]: [string, number]): boolean => amount > 0 && amount < Infinity;
  const capacity = Object.fromEntries(Object.entries(total).filter(isKnown));
  const sql = `UPDATE batches SET backend = ?, capacity = ?, turn = (SELECT max(turn) + 1 FROM batches)
    WHERE id = ?`;
  batch.backend = JSON.stringify(backend);
  store.run(sql, batch.backend, JSON.stringify(capacity), batch.id);
}

export function listSources(store: Store, batch: number): SourceRecord[] {
  return store.all("SELECT id, batch, path FROM sources WHERE batch = ? ORDER BY id", batch);
}

/** A jobs file is known by its path, and also by its place beside the state, should both move. */
export function findSource(store: Store, path: string): SourceRecord | undefined {
  const sql = `SELECT id, batch, path FROM sources WHERE path = ? OR relative_path = ?
    ORDER BY path = ? DESC`;
  const absolute = resolve(path);
  return store.get(sql, absolute, relative(store.folder, absolute), absolute);
}

/** Adds a source, or with `id`, records where it now is. */
export function saveSource(store: Store, batch: number, path: string, id?: number): number {
  const sql = "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)";
  return Number(
    store.run(sql, id ?? null, batch, path, relative(store.folder, path)).lastInsertRowid,
  );
}

export function saveAttempt(
  store: Store,
  batch: number,
  attempt: AttemptId,
  row: HistoryRow,
): void {
  const sql = "INSERT INTO attempts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET row = excluded.row";
  store.run(sql, batch, attempt, JSON.stringify(row));
}

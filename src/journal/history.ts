import type { History } from "../core/history.ts";
import { type HistoryRow, historyOfRows, textColumnOf } from "../core/history-rows.ts";
import { Store } from "./store.ts";

export { isStateFolder } from "./store.ts";

const PAGE = 20_000;

export interface JournalSelection {
  onlyBatch?: number;
  exceptBatch?: number;
  /** Keeps only so many of the latest attempts. */
  latest?: number;
}

interface StoredRow {
  id: number;
  batch: number;
  row: string;
}

export function storedHistory(
  store: Store,
  { onlyBatch, exceptBatch, latest = Infinity }: JournalSelection = {},
): History {
  const sql = `SELECT rowid AS id, batch, row FROM attempts
    WHERE rowid < ? AND batch = coalesce(?, batch) AND batch IS NOT ? ORDER BY rowid DESC LIMIT ${PAGE}`;
  const stored: StoredRow[] = [];
  for (let page = PAGE; page === PAGE && stored.length < latest; ) {
    const before = stored.at(-1)?.id ?? Number.MAX_SAFE_INTEGER;
    const found = store.all<StoredRow>(sql, before, onlyBatch ?? null, exceptBatch ?? null);
    page = found.length;
    stored.push(...found);
  }
  stored.length = Math.min(stored.length, latest);
  stored.reverse();

  const rows = store.decoded(() => stored.map(({ row }): HistoryRow => JSON.parse(row)));
  const history = historyOfRows(rows, { hasDates: true, capacity: capacityOf(store) });
  // Two batches may each have a job of one name, and those are two jobs.
  const { codes, labels } = textColumnOf(
    rows.length,
    (row) => `${stored[row].batch} ${rows[row].job}`,
  );
  const label = (code: number): string => labels.label(code).replace(/^\d+ /, "");
  return { ...history, job: { codes, labels: { size: labels.size, label } } };
}

/** The capacity of the latest run. */
function capacityOf(store: Store): History["capacity"] {
  const sql = "SELECT capacity FROM batches ORDER BY turn DESC LIMIT 1";
  return JSON.parse(store.get<{ capacity: string }>(sql)?.capacity ?? "{}");
}

/** The attempts of every batch in a state folder. */
export async function journalHistory(folder: string): Promise<History> {
  const store = Store.open(folder);
  try {
    return storedHistory(store);
  } finally {
    store.close();
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { currentHolder, type Holder, type Lease } from "./lease.ts";
import type { Store } from "./store.ts";

const POLL_MS = 40;

/**
 * Sends a request to a controller through the journal, which works from any host that sees the
 * folder. Gives its answer, or nothing if it ended without having acted on the request.
 */
export async function ask<Answer>(
  store: Store,
  holder: Holder,
  request: unknown,
): Promise<Answer | undefined> {
  const sql = "INSERT INTO requests VALUES (NULL, ?, ?, NULL)";
  const id = Number(store.run(sql, holder.id, JSON.stringify(request)).lastInsertRowid);
  for (;;) {
    await sleep(POLL_MS);
    const isGone = currentHolder(store)?.id !== holder.id;
    const answer = store.get<{ answer: string | null }>(
      "SELECT answer FROM requests WHERE id = ?",
      id,
    )?.answer;
    if (!answer && !isGone) continue;
    store.run("DELETE FROM requests WHERE id = ?", id);
    return answer ? JSON.parse(answer) : undefined;
  }
}

export function openRequests<Request>(lease: Lease): { id: number; request: Request }[] {
  const sql = "SELECT id, body FROM requests WHERE controller = ? AND answer IS NULL ORDER BY id";
  const rows = lease.store.all<{ id: number; body: string }>(sql, lease.id);
  return rows.map(({ id, body }) => ({ id, request: JSON.parse(body) }));
}

/** Belongs in the transaction that records the request's effects, so that it takes effect once. */
export function saveAnswer(store: Store, id: number, answer: unknown): void {
  store.run("UPDATE requests SET answer = ? WHERE id = ?", JSON.stringify(answer), id);
}

import type { Decision } from "../../core/decisions.ts";
import type { AttemptId } from "../../core/jobs.ts";
import { saveAttempt } from "../../journal/batches.ts";
import { appendEntries } from "../../journal/entries.ts";
import type { Entry, TimedEntry } from "../../journal/format.ts";
import type { Lease } from "../../journal/lease.ts";
import { Tail } from "../../journal/tail.ts";
import { attemptRow } from "./attempt-row.ts";
import type { Ledger } from "./ledger.ts";

/** Adds to a ledger and its journal together. Entries are written in groups, by `commit`. */
export class LedgerWriter {
  readonly ledger: Ledger;
  readonly lease: Lease;
  #entries: TimedEntry[] = [];
  readonly #changed = new Set<AttemptId>();
  readonly #tail: Tail;
  /** How many of the entries are in the tail, and the row that they follow. */
  #jottedCount = 0;
  #lastRow: number | undefined;

  /** The first commit takes in the tail that an earlier writer left. */
  constructor(ledger: Ledger, lease: Lease) {
    this.ledger = ledger;
    this.lease = lease;
    this.#tail = new Tail(ledger.store.folder, ledger.batch.id);
    ledger.catchUp();
    for (const { at, entry } of ledger.reader.tail) this.#keep(entry, at);
  }

  get hasUncommitted(): boolean {
    return this.#entries.length > 0;
  }

  tick(now: number): void {
    this.ledger.engine.apply({ kind: "ticked", now });
  }

  record(entry: Exclude<Entry, Decision>): void {
    this.ledger.apply({ at: this.ledger.view.now, entry });
    this.#keep(entry);
  }

  decide(): readonly Decision[] {
    const decisions = this.ledger.engine.decide();
    for (const decision of decisions) {
      this.ledger.note(decision);
      this.#keep(decision);
    }
    return decisions;
  }

  /** Keeps the entries from a kill, by the quickest way. Only a commit keeps them from a power cut. */
  jot(): void {
    const isInTail =
      this.#lastRow !== undefined &&
      this.lease.isBeyondDoubt &&
      this.#tail.append(this.#lastRow, this.#entries.slice(this.#jottedCount));
    if (isInTail) this.#jottedCount = this.#entries.length;
    else this.commit();
  }

  /** Once this returns, the entries are in the database, with whatever `also` wrote. */
  commit(also?: () => void): void {
    const { ledger } = this;
    const isFirst = this.#lastRow === undefined;
    this.#lastRow = this.lease.write(() => {
      const row = appendEntries(ledger.store, ledger.batch.id, this.#entries);
      for (const attempt of this.#changed) {
        saveAttempt(ledger.store, ledger.batch.id, attempt, attemptRow(ledger, attempt));
      }
      also?.();
      return row ?? this.#lastRow;
    });
    if (isFirst) this.#tail.remove();
    this.#entries = [];
    this.#jottedCount = 0;
    this.#changed.clear();
  }

  close(): void {
    if (this.hasUncommitted || !this.lease.isBeyondDoubt) this.#tail.close();
    else this.#tail.remove();
  }

  #keep(entry: Entry, at: number = this.ledger.view.now): void {
    this.#entries.push({ at, entry });
    if ("attempt" in entry) this.#changed.add(entry.attempt);
  }
}

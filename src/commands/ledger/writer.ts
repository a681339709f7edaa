import type { Decision } from "../../core/decisions.ts";
import type { AttemptId } from "../../core/jobs.ts";
import { appendEntries, saveAttempt } from "../../journal/batches.ts";
import type { Entry, TimedEntry } from "../../journal/format.ts";
import type { Lease } from "../../journal/lease.ts";
import { attemptRow } from "./attempt-row.ts";
import type { Ledger } from "./ledger.ts";

/** Adds to a ledger and its journal together. Entries are written in groups, by `commit`. */
export class LedgerWriter {
  readonly ledger: Ledger;
  readonly lease: Lease;
  #entries: TimedEntry[] = [];
  readonly #changed = new Set<AttemptId>();

  constructor(ledger: Ledger, lease: Lease) {
    this.ledger = ledger;
    this.lease = lease;
  }

  get hasUnwritten(): boolean {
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

  /** Once this returns, the entries are on the disk, with whatever `also` wrote. */
  commit(also?: () => void): void {
    const { ledger } = this;
    this.lease.write(() => {
      appendEntries(ledger.store, ledger.batch.id, this.#entries);
      for (const attempt of this.#changed) {
        saveAttempt(ledger.store, ledger.batch.id, attempt, attemptRow(ledger, attempt));
      }
      also?.();
    });
    this.#entries = [];
    this.#changed.clear();
  }

  #keep(entry: Entry): void {
    this.#entries.push({ at: this.ledger.view.now, entry });
    if ("attempt" in entry) this.#changed.add(entry.attempt);
  }
}

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { SurroundingsError } from "../core/errors.ts";
import { FORMAT_VERSION } from "./format.ts";
import type { Store } from "./store.ts";

/** A controller on another host counts as gone when it has not written for this long. */
const SILENT_SECONDS = 45;
export const BEAT_SECONDS = 5;

export interface Holder {
  id: string;
  /** The batch that it runs; none while it only makes a short change. */
  batch: number | null;
  host: string;
  pid: number;
}

interface HolderRow extends Holder {
  machine: string;
  born: string;
  beat_at: number;
}

/** Equal for two processes only if each can see the other by its process id. */
function thisMachine(): string {
  if (process.platform !== "linux") return hostname();
  return `${hostname()} ${readlinkSync("/proc/self/ns/pid")}`;
}

/** Tells a process from a later one with its id. Empty once it has ended. */
function birthOf(pid: number): string {
  try {
    if (process.platform !== "linux") {
      return execFileSync("ps", ["-o", "lstart=", "-p", String(pid)], { encoding: "utf8" }).trim();
    }
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8")
      .replace(/^.*\) /s, "")
      .split(" ");
    return fields[0] === "Z" ? "" : fields[19];
  } catch {
    return "";
  }
}

/** The controller that now holds the state folder, if one does. */
export function currentHolder(store: Store): Holder | undefined {
  const row = store.get<HolderRow>("SELECT * FROM controller");
  if (row === undefined) return undefined;
  const isAlive =
    row.machine === thisMachine()
      ? birthOf(row.pid) === row.born
      : Date.now() / 1000 - row.beat_at < SILENT_SECONDS;
  return isAlive ? { id: row.id, batch: row.batch, host: row.host, pid: row.pid } : undefined;
}

/**
 * The sole right to add to a journal. Every write checks it, so a controller that was wrongly
 * taken for dead stops at its next decision, before it acts.
 */
export class Lease {
  readonly id: string = randomUUID();
  readonly store: Store;
  #beatAt = -Infinity;

  private constructor(store: Store) {
    this.store = store;
  }

  /** The lease, or whoever has it. */
  static take(store: Store): Lease | Holder {
    return store.transaction(() => {
      const holder = currentHolder(store);
      if (holder !== undefined) return holder;
      const lease = new Lease(store);
      const self = [
        thisMachine(),
        hostname(),
        process.pid,
        birthOf(process.pid),
        Date.now() / 1000,
      ];
      // Readers leave an older folder as it is. A writer keeps older releases from misreading it.
      store.run(`PRAGMA user_version = ${FORMAT_VERSION}`);
      store.run("DELETE FROM controller");
      store.run("INSERT INTO controller VALUES (?, NULL, ?, ?, ?, ?, ?)", lease.id, ...self);
      return lease;
    });
  }

  /** Whether it wrote so lately that nobody can have taken it for dead since. */
  get isBeyondDoubt(): boolean {
    return Math.abs(Date.now() / 1000 - this.#beatAt) < BEAT_SECONDS;
  }

  write<Result>(work: () => Result): Result {
    const beatAt = Date.now() / 1000;
    const result = this.store.transaction(() => {
      const sql = "UPDATE controller SET beat_at = ? WHERE id = ?";
      if (Number(this.store.run(sql, beatAt, this.id).changes) === 0) {
        throw new SurroundingsError(
          `Another controller has taken over ${this.store.folder}, so this one stops.`,
        );
      }
      return work();
    });
    this.#beatAt = beatAt;
    return result;
  }

  /** From now on, requests for this batch come to the holder. */
  serve(batch: number): void {
    this.write(() => this.store.run("UPDATE controller SET batch = ?", batch));
  }

  release(): void {
    try {
      this.store.run("DELETE FROM controller WHERE id = ?", this.id);
    } catch {
      // On a full disk the lease lapses with this process.
    }
  }
}

import { MIB } from "../../core/units.ts";
import type { ProcessTable } from "./process-table.ts";

/** Sharing among processes this small cannot move the sum by much. */
const SMALL_BYTES = 8 * MIB;
const NOTABLE_CHANGE = 0.03;
/** Dividing shared pages walks page tables, so it may take one part in this many of the time. */
const DIVIDING_SHARE = 30;

/** What one attempt's processes use together, from samples. */
export class Usage {
  peakBytes: number = 0;
  cpuSeconds: number = 0;
  readonly #table: ProcessTable;
  #seen: ReadonlySet<number> = new Set();
  #divided = { sumBytes: 0, bytes: 0, staleAtMs: 0 };

  constructor(table: ProcessTable) {
    this.#table = table;
  }

  sample(pids: ReadonlySet<number>, limitBytes: number): void {
    const held = new Map([...pids].map((pid) => [pid, this.#table.heldBytes(pid)]));
    let cpuSeconds = 0;
    for (const [pid, bytes] of held) {
      const facts = this.#table.describe(pid);
      cpuSeconds += facts?.cpuSeconds ?? 0;
      // Between vfork and exec, a child shows its parent's memory as its own.
      const parentBytes = held.get(facts?.parent ?? 0) ?? NaN;
      const isMirror = Math.abs(bytes - parentBytes) <= bytes * NOTABLE_CHANGE;
      if (isMirror && !this.#seen.has(pid)) held.delete(pid);
    }
    this.#seen = new Set(pids);
    this.cpuSeconds = Math.max(this.cpuSeconds, cpuSeconds);
    this.peakBytes = Math.max(this.peakBytes, this.#bytesTogether(held, limitBytes));
  }

  /** Forked workers each show the pages that they share, so a plain sum may be far too high. */
  #bytesTogether(held: ReadonlyMap<number, number>, limitBytes: number): number {
    let sumBytes = 0;
    let largestBytes = 0;
    for (const bytes of held.values()) {
      sumBytes += bytes;
      largestBytes = Math.max(largestBytes, bytes);
    }
    const isWithinLimit = limitBytes === 0 || sumBytes <= limitBytes;
    if (sumBytes <= this.peakBytes || (isWithinLimit && sumBytes - largestBytes < SMALL_BYTES)) {
      return sumBytes;
    }
    const beganMs = performance.now();
    const hasChanged = Math.abs(sumBytes - this.#divided.sumBytes) > sumBytes * NOTABLE_CHANGE;
    if (hasChanged || beganMs >= this.#divided.staleAtMs) {
      let bytes = 0;
      for (const pid of held.keys()) bytes += this.#table.shareBytes(pid);
      const staleAtMs = beganMs + (performance.now() - beganMs) * DIVIDING_SHARE;
      this.#divided = { sumBytes, bytes: Math.max(bytes, largestBytes), staleAtMs };
    }
    return this.#divided.bytes;
  }
}

import { HOUR } from "../../core/units.ts";

const SLOT_SECONDS = HOUR;
/** Work that arrived longer ago than this many slots is settled. */
const SLOTS = 512;

/**
 * The longest that anyone would have waited so far on a cluster that serves in order and wastes
 * nothing. It counts only work that has been done, so no schedule or forecast can inflate it.
 */
export class IdealBacklog {
  longestSeconds: number = 0;
  /** A ring: how long the work that arrived in each slot kept the whole cluster busy. */
  readonly #work = new Float64Array(SLOTS);
  #slot = -Infinity;
  /** The backlog just before the oldest slot. */
  #settledSeconds = 0;

  add(arrival: number, clusterSeconds: number, now: number): void {
    const slot = Math.floor(now / SLOT_SECONDS);
    if (slot > this.#slot) this.#advanceTo(slot);
    const arrivalSlot = Math.max(Math.floor(arrival / SLOT_SECONDS), slot - SLOTS + 1);
    this.#work[arrivalSlot & (SLOTS - 1)] += clusterSeconds;
  }

  #advanceTo(slot: number): void {
    const passed = Math.min(SLOTS, slot - this.#slot);
    let seconds = this.#settledSeconds;
    for (let step = 1; step <= SLOTS; step++) {
      const at = (this.#slot + step) & (SLOTS - 1);
      seconds = Math.max(0, seconds + this.#work[at] - SLOT_SECONDS);
      this.longestSeconds = Math.max(this.longestSeconds, seconds);
      if (step > passed) continue;
      this.#work[at] = 0;
      this.#settledSeconds = passed < SLOTS ? seconds : 0;
    }
    this.#slot = slot;
  }
}

import type { Outcome } from "../core/outcome.ts";

const FIRST_SIZE = 8;
const LEAST_SIZE = 2;
const GROWTH = 4;
const QUIET_SECONDS = 15;

/**
 * How many attempts to have out at once. A few go first, so that a request that is plainly wrong
 * fails a few times and not a thousand. A success opens the window, and so does quiet, since long
 * jobs must not wait for the first. It opens only as far as it is used, so that a small first
 * stage vouches for no sweep that follows it.
 */
export class SlowStart {
  #size = FIRST_SIZE;
  #changedAt: number;

  constructor(now: number) {
    this.#changedAt = now;
  }

  /** `liveCount` includes the attempt that ended. */
  ended(outcome: Outcome, liveCount: number, now: number): void {
    if (outcome === "completed") this.#open(liveCount);
    else if (outcome === "out-of-memory") this.#size = Math.max(LEAST_SIZE, liveCount - 1);
    this.#changedAt = now;
  }

  size(liveCount: number, now: number): number {
    if (now - this.#changedAt >= QUIET_SECONDS) {
      this.#open(liveCount);
      this.#changedAt = now;
    }
    return this.#size;
  }

  #open(liveCount: number): void {
    this.#size = Math.max(this.#size, liveCount * GROWTH);
  }
}

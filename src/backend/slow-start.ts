const FIRST_WINDOW = 8;
const QUIET_SECONDS = 20;

/**
 * A few jobs go first, so that a request that is plainly wrong fails a few times and not a
 * thousand. Successes open the window, and so does quiet: long jobs must not wait for the first.
 */
export class SlowStart {
  #size: number;
  #changedAt: number;

  constructor(liveCount: number, now: number) {
    this.#size = Math.max(FIRST_WINDOW, liveCount);
    this.#changedAt = now;
  }

  ended(isCompleted: boolean, now: number): void {
    if (isCompleted) this.#size *= 2;
    this.#changedAt = now;
  }

  size(now: number): number {
    if (now - this.#changedAt >= QUIET_SECONDS) {
      this.#size *= 4;
      this.#changedAt = now;
    }
    return this.#size;
  }
}

import type { Outcome } from "../../core/outcome.ts";
import { SlowStart } from "../slow-start.ts";

const LEAST_SUPPLY = 32;
const STALL_SECONDS = 60;
const MOST_STALLED_SUPPLIES = 4;

/**
 * How many attempts to have in the cluster. A pod cannot be changed, so only a small supply waits
 * there for room, and the rest wait with us, where what is learned still reaches them. The supply
 * is topped up in one go, which makes one Job of many pods.
 */
export class Window {
  readonly #most: number;
  readonly #slowStart: SlowStart;
  #unplacedBefore = 0;
  #movedAt: number;

  constructor(most: number, now: number) {
    this.#most = most;
    this.#slowStart = new SlowStart(now);
    this.#movedAt = now;
  }

  ended(outcome: Outcome, liveCount: number, now: number): void {
    this.#slowStart.ended(outcome, liveCount, now);
  }

  size(placed: number, unplaced: number, now: number): number {
    if (unplaced !== this.#unplacedBefore) [this.#unplacedBefore, this.#movedAt] = [unplaced, now];
    const supply = Math.max(LEAST_SUPPLY, placed);
    // Pods that wait for something scarce must not keep out those that need none of it.
    const isStalled = now - this.#movedAt > STALL_SECONDS;
    const isShort =
      unplaced <= supply / 2 || (isStalled && unplaced < supply * MOST_STALLED_SUPPLIES);
    const wanted = placed + unplaced + (isShort ? supply : 0);
    return Math.min(wanted, this.#most, this.#slowStart.size(placed + unplaced, now));
  }
}

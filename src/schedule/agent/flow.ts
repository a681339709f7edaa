import type { View } from "../../core/policies.ts";

/** Arrivals have stopped once there has been none for this many usual gaps. */
const PATIENCE_GAPS = 10;
/** Jobs that came at fewer moments than this are a batch, and no more are to be expected. */
const LEAST_MOMENTS = 8;
/** How far back the recent and the lasting rate of arrivals look. */
const RECENT_GAPS = 4;
const LASTING_GAPS = 64;

/** How jobs have been arriving. Its times are in usual gaps. */
export class Flow {
  readonly #view: View;
  readonly #gapSeconds: number;
  #moments = 0;
  #lastArrival = -Infinity;
  #spellStart = 0;
  #recent = 0;
  #lasting = 0;

  constructor(view: View, gapSeconds: number) {
    this.#view = view;
    this.#gapSeconds = gapSeconds;
  }

  /** Whether another job may come soon, so that it can pay to keep room for it. */
  get isFlowing(): boolean {
    return this.#moments >= LEAST_MOMENTS && this.quiet < PATIENCE_GAPS;
  }

  /** The time since the last arrival. */
  get quiet(): number {
    return (this.#view.now - this.#lastArrival) / this.#gapSeconds;
  }

  /** The time since arrivals began again after they had stopped. */
  get spell(): number {
    return (this.#view.now - this.#spellStart) / this.#gapSeconds;
  }

  get recentRate(): number {
    return this.#recent * Math.exp(-this.quiet / RECENT_GAPS);
  }

  get lastingRate(): number {
    return this.#lasting * Math.exp(-this.quiet / LASTING_GAPS);
  }

  submitted(): void {
    const { now } = this.#view;
    if (now > this.#lastArrival) this.#moments++;
    if (this.quiet >= 2 * PATIENCE_GAPS) this.#spellStart = now;
    this.#recent = this.recentRate + 1 / RECENT_GAPS;
    this.#lasting = this.lastingRate + 1 / LASTING_GAPS;
    this.#lastArrival = now;
  }
}

import type { JobRequest } from "../../core/jobs.ts";
import { MINUTE } from "../../core/units.ts";

/** Google's twelve priorities. Other clusters' jobs are ranked by tier. */
const LEVELS = 12;
const WINDOW_MINUTES = 5;
/** Two whole windows, and the one that is filling. */
const KEPT_MINUTES = 3 * WINDOW_MINUTES;
const INDICATORS = ["arrivals", "throughput", "present"] as const;
const [ARRIVALS, THROUGHPUT, PRESENT] = [0, 1, 2];
const MINUTE_WIDTH = INDICATORS.length * LEVELS;

export const LOAD_FEATURES: readonly string[] = INDICATORS.flatMap((indicator) =>
  ["lower", "same", "higher"].flatMap((rank) =>
    ["mean", "deviation", "changeMean", "changeDeviation"].map(
      (measure) => `${indicator}.${rank}.${measure}`,
    ),
  ),
);

export function levelOf({ priority, tier }: JobRequest): number {
  return Number.isInteger(priority) && priority >= 0 && priority < LEVELS ? priority : tier;
}

/**
 * The system features of Rosà, Chen and Binder: tasks that arrived, ended and were present in the
 * last whole five-minute window, and the change from the window before. Means and deviations are
 * over a window's five minutes.
 */
export class Load {
  /** Counts for each of the last minutes, as a ring. */
  readonly #counts = new Float64Array(KEPT_MINUTES * MINUTE_WIDTH);
  readonly #present = new Float64Array(LEVELS);
  readonly #features = Array.from({ length: LEVELS }, () => new Float32Array(LOAD_FEATURES.length));
  /** By level: the window that its features describe. */
  readonly #described = new Float64Array(LEVELS).fill(NaN);
  #minute = -Infinity;

  arrived(now: number, level: number, tasks: number): void {
    this.#advance(now);
    this.#counts[this.#cell(this.#minute, ARRIVALS) + level] += tasks;
    this.#present[level] += tasks;
  }

  left(now: number, level: number, tasks: number): void {
    this.#advance(now);
    this.#counts[this.#cell(this.#minute, THROUGHPUT) + level] += tasks;
    this.#present[level] -= tasks;
  }

  featuresAt(now: number, level: number): Float32Array {
    this.#advance(now);
    const window = Math.floor(this.#minute / WINDOW_MINUTES) - 1;
    const features = this.#features[level];
    if (this.#described[level] === window) return features;
    this.#described[level] = window;
    const bounds = [0, level, level + 1, LEVELS];
    features.fill(0);
    for (let at = 0; at < features.length; at += 4) {
      const [indicator, rank] = [Math.floor(at / 12), (at / 4) % 3];
      let [sum, squares, changeSum, changeSquares] = [0, 0, 0, 0];
      for (let step = 0; step < WINDOW_MINUTES; step++) {
        const minute = window * WINDOW_MINUTES + step;
        const latest = this.#cell(minute, indicator);
        const earlier = this.#cell(minute - WINDOW_MINUTES, indicator);
        let [count, change] = [0, 0];
        for (let other = bounds[rank]; other < bounds[rank + 1]; other++) {
          count += this.#counts[latest + other];
          change += this.#counts[latest + other] - this.#counts[earlier + other];
        }
        sum += count;
        squares += count * count;
        changeSum += change;
        changeSquares += change * change;
      }
      summarise(sum, squares, features, at);
      summarise(changeSum, changeSquares, features, at + 2);
    }
    return features;
  }

  #cell(minute: number, indicator: number): number {
    const place = minute - Math.floor(minute / KEPT_MINUTES) * KEPT_MINUTES;
    return place * MINUTE_WIDTH + indicator * LEVELS;
  }

  #advance(now: number): void {
    const minute = Math.floor(now / MINUTE);
    const first = Math.max(this.#minute + 1, minute - KEPT_MINUTES + 1);
    for (let next = first; next <= minute; next++) {
      this.#counts.fill(0, this.#cell(next, ARRIVALS), this.#cell(next, PRESENT));
      this.#counts.set(this.#present, this.#cell(next, PRESENT));
    }
    this.#minute = Math.max(this.#minute, minute);
  }
}

function summarise(sum: number, squares: number, features: Float32Array, at: number): void {
  const mean = sum / WINDOW_MINUTES;
  features[at] = mean;
  features[at + 1] = Math.sqrt(Math.max(0, squares / WINDOW_MINUTES - mean * mean));
}

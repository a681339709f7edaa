import type { Quantile } from "../core/forecaster.ts";

/** A largest value this many times the next is an outlier, and counts only in the far tail. */
const OUTLIER_RATIO = 1.5;
const FAR_TAIL = 0.95;
/** The quantile at which the whole margin is added to the largest value seen. */
const MARGIN_QUANTILE = 0.99;

/** Many groups never get a second value, and an array that grows from empty takes room for 17. */
export function ringWith(ring: number[], place: number, value: number): number[] {
  if (ring.length === 0) return [value];
  ring[place] = value;
  return ring;
}

/** The latest positive measurements of one quantity, of which some are only lower bounds. */
export class RecentSample {
  /** In order of arrival, as a ring. A lower bound is stored negated. */
  #arrived: number[] = [];
  /** The same values in order of size, kept only once a quantile has been asked for. */
  #sorted: number[] | undefined;
  #next = 0;
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get count(): number {
    return this.#arrived.length;
  }

  add(value: number, isLowerBound: boolean): void {
    const signed = isLowerBound ? -value : value;
    const sorted = this.#sorted;
    if (sorted !== undefined) {
      const isFull = sorted.length === this.#capacity;
      let at = isFull ? sorted.indexOf(this.#arrived[this.#next]) : sorted.length;
      for (; at + 1 < sorted.length && bySize(sorted[at + 1], signed) < 0; at++) {
        sorted[at] = sorted[at + 1];
      }
      for (; at > 0 && bySize(sorted[at - 1], signed) > 0; at--) sorted[at] = sorted[at - 1];
      sorted[at] = signed;
    }
    this.#arrived = ringWith(this.#arrived, this.#next, signed);
    this.#next = (this.#next + 1) % this.#capacity;
  }

  /** A quantile of the next value, by Kaplan and Meier's rule. NaN for an empty sample. */
  quantile({ quantile, above = 0 }: Quantile): number {
    if (this.count === 0) return NaN;
    this.#sorted ??= this.#arrived.toSorted(bySize);
    const sorted = this.#sorted;
    let first = 0;
    while (first < sorted.length && bySize(sorted[first], above) <= 0) first++;
    const end = sorted.length;
    if (first === end) return pastBound(above, 1, quantile);
    const largest = Math.abs(sorted[end - 1]);
    const hasOutlier = end - first >= 3 && largest > OUTLIER_RATIO * Math.abs(sorted[end - 2]);
    if (!hasOutlier || quantile >= FAR_TAIL) return quantileOf(sorted, first, end, quantile);
    return Math.min(largest, quantileOf(sorted, first, end - 1, quantile));
  }
}

function quantileOf(
  sorted: readonly number[],
  first: number,
  end: number,
  quantile: number,
): number {
  // The next value is one more draw, so some chance always lies beyond the largest seen.
  let beyond = 1;
  for (let at = first; at < end; at++) {
    if (sorted[at] < 0) continue;
    beyond *= (end - at) / (end - at + 1);
    if (1 - beyond >= quantile - 1e-9) return sorted[at];
  }
  const largest = sorted[end - 1];
  if (largest < 0) return pastBound(-largest, beyond, quantile);
  const count = end - first;
  const spread = largest - Math.abs(sorted[first + ((count - 1) >> 1)]);
  // A few values say little of their spread, so they get a margin that does not rest on it.
  const margin = largest * (0.01 + 0.3 / count ** 1.5) + (4 * spread) / Math.sqrt(count);
  const depth = Math.log(tailRatio(beyond, quantile));
  return largest + margin * (depth / Math.max(0.4, Math.log(beyond / (1 - MARGIN_QUANTILE))));
}

/** A lower bound sorts after an exact value of the same size. */
function bySize(one: number, other: number): number {
  return Math.abs(one) - Math.abs(other) || other - one;
}

function tailRatio(beyond: number, quantile: number): number {
  return beyond / Math.max(1e-4, 1 - quantile);
}

/** Nothing was measured past `bound`: each halving of the chance left adds half of it again. */
function pastBound(bound: number, beyond: number, quantile: number): number {
  return bound * (1 + 0.5 * Math.log2(tailRatio(beyond, quantile)));
}

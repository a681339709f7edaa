/** Bin 0 holds the waits under a second, and bin n those under 2^n seconds. */
const BINS = 32;

function binOf(waitSeconds: number): number {
  return 32 - Math.clz32(Math.min(waitSeconds, 2 ** (BINS - 1) - 1));
}

/** The share of jobs that waited for less than some time. */
export interface WaitShare {
  readonly underSeconds: number;
  readonly share: number;
}

/** Waits counted by powers of two, so that an exact quantile needs only one bin to be sorted. */
export class WaitDistribution {
  readonly #waits: Float64Array;
  readonly #counts = new Int32Array(BINS);
  #total = 0;

  /** NaN is left out. */
  constructor(waits: Float64Array) {
    this.#waits = waits;
    for (let index = 0; index < waits.length; index++) {
      if (waits[index] >= 0) this.#counts[binOf(waits[index])]++;
    }
    for (const count of this.#counts) this.#total += count;
  }

  /** The least wait that this share of the jobs did not exceed. */
  quantile(share: number): number {
    if (this.#total === 0) return NaN;
    let rank = Math.max(1, Math.ceil(share * this.#total)) - 1;
    let bin = 0;
    while (rank >= this.#counts[bin]) rank -= this.#counts[bin++];
    const waits = this.#waits;
    const members = new Float64Array(this.#counts[bin]);
    for (let index = 0, found = 0; found < members.length; index++) {
      if (waits[index] >= 0 && binOf(waits[index]) === bin) members[found++] = waits[index];
    }
    return members.sort()[rank];
  }

  shares(): WaitShare[] {
    const shares: WaitShare[] = [];
    for (let bin = 0, count = 0; count < this.#total; bin++) {
      count += this.#counts[bin];
      shares.push({ underSeconds: 2 ** bin, share: count / this.#total });
    }
    return shares;
  }
}

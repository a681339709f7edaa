/** Run times are told apart by half octaves, from a second to seven weeks. */
export const RUN_BINS: number = 44;

const LONGEST_SECONDS = 2 ** (RUN_BINS / 2);

export function runBinOf(seconds: number): number {
  if (!(seconds >= 1)) return 0;
  if (seconds >= LONGEST_SECONDS) return RUN_BINS - 1;
  const octave = 31 - Math.clz32(seconds);
  return 2 * octave + (seconds >= Math.SQRT2 * (1 << octave) ? 1 : 0);
}

const MIDDLES = Float64Array.from({ length: RUN_BINS }, (_, bin) => 2 ** ((bin + 0.5) / 2));

/** The chance of each length that an attempt may have, whether it then completes or fails. */
export class RunTimes {
  /** By bin, up to `lastBin`. They add up to 1. */
  readonly chances: Float64Array = new Float64Array(RUN_BINS);
  /** The last bin stands for running into the time limit, where there is one. */
  lastBin: number = 0;
  longestSeconds: number = NaN;
  /** How much of it rests on attempts that were seen, from 0 to 1. The rest is a guess. */
  confidence: number = 0;

  /** Ends the range at a time limit; 0 is none. */
  limitTo(limitSeconds: number): void {
    this.longestSeconds = limitSeconds || MIDDLES[RUN_BINS - 1];
    this.lastBin = runBinOf(this.longestSeconds);
  }

  /** The mean of 1 / max(run, bound): what each second of waiting adds to a bounded slowdown. */
  meanInverse(boundSeconds: number): number {
    let sum = 0;
    for (let bin = 0; bin <= this.lastBin; bin++) {
      sum += this.chances[bin] / Math.max(boundSeconds, this.#secondsAt(bin));
    }
    return sum;
  }

  /** The mean time that it runs beyond some length. Beyond 0, that is the mean run time. */
  meanBeyond(seconds: number): number {
    let sum = 0;
    for (let bin = this.lastBin; bin >= 0 && this.#secondsAt(bin) > seconds; bin--) {
      sum += this.chances[bin] * (this.#secondsAt(bin) - seconds);
    }
    return sum;
  }

  /** A quantile of the lengths above some age, or NaN if it should have ended by then. */
  quantileAbove(quantile: number, ageSeconds: number): number {
    let bin = this.lastBin + 1;
    let chance = 0;
    while (bin > 0 && this.#secondsAt(bin - 1) > ageSeconds) chance += this.chances[--bin];
    if (bin > this.lastBin) return NaN;
    for (chance *= quantile; bin < this.lastBin && chance > this.chances[bin]; bin++) {
      chance -= this.chances[bin];
    }
    return this.#secondsAt(bin);
  }

  #secondsAt(bin: number): number {
    return bin === this.lastBin ? this.longestSeconds : MIDDLES[bin];
  }
}

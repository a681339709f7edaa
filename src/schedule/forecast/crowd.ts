/** Jobs are told apart by the power of two that holds their CPUs. */
const SIZES = 32;
const FADE_EVERY_SECONDS = 60;
const FADED = 1e-12;

/** How much worth has lately been arriving, by size. More of the same is likely to follow. */
export class Crowd {
  readonly #memorySeconds: number;
  readonly #worth = new Float64Array(SIZES);
  #sizes = 0;
  #fadedAt = -Infinity;

  constructor(memorySeconds: number) {
    this.#memorySeconds = memorySeconds;
  }

  add(cpus: number, worth: number, now: number): void {
    const size = Math.min(SIZES - 1, 32 - Math.clz32(Math.max(0, Math.ceil(cpus) - 1)));
    this.#fade(now);
    this.#worth[size] += worth;
    this.#sizes = Math.max(this.#sizes, size + 1);
  }

  /** The worth that arrives each second in jobs that would fit in `upTo` CPUs, but not in `above`. */
  rateBetween(above: number, upTo: number, now: number): number {
    this.#fade(now);
    let sum = 0;
    for (let size = 0, cpus = 1; size < this.#sizes && cpus <= upTo; size++, cpus *= 2) {
      if (cpus > above) sum += this.#worth[size];
    }
    return sum / this.#memorySeconds;
  }

  #fade(now: number): void {
    if (now < this.#fadedAt + FADE_EVERY_SECONDS) return;
    const kept = Math.exp((this.#fadedAt - now) / this.#memorySeconds);
    for (let size = 0; size < this.#sizes; size++) {
      this.#worth[size] = this.#worth[size] < FADED ? 0 : this.#worth[size] * kept;
    }
    this.#fadedAt = now;
  }
}

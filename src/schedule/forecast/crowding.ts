const CLASSES = 32;
export class Crowding {
  readonly #memorySeconds: number;
  readonly #worth = new Float64Array(CLASSES);
  #at = -Infinity;
  constructor(memorySeconds: number) {
    this.#memorySeconds = memorySeconds;
  }
  add(cpus: number, worth: number, now: number): void {
    if (now > this.#at + 60) {
      const kept = Math.exp((this.#at - now) / this.#memorySeconds);
      for (let size = 0; size < CLASSES; size++)
        this.#worth[size] = this.#worth[size] < 1e-12 ? 0 : this.#worth[size] * kept;
      this.#at = now;
    }
    this.#worth[32 - Math.clz32(Math.ceil(cpus) - 1)] += worth;
  }
  rateBetween(above: number, upTo: number, now: number): number {
    let sum = 0;
    for (let size = 0; size < CLASSES && 2 ** size <= upTo; size++)
      if (2 ** size > above) sum += this.#worth[size];
    return (sum * Math.exp((this.#at - now) / this.#memorySeconds)) / this.#memorySeconds;
  }
}

/** The best few of many, without keeping the rest. Of equals, the first offered wins. */
export class Leaders<Item> {
  readonly #most: number;
  #entries: { score: number; item: Item }[] = [];
  #scoreToBeat = -Infinity;

  constructor(most: number) {
    this.#most = most;
  }

  offer(score: number, item: Item): void {
    if (!(score > this.#scoreToBeat)) return;
    if (this.#entries.push({ score, item }) > 2 * this.#most) this.#trim();
  }

  /** Best first. */
  items(): Item[] {
    this.#trim();
    return this.#entries.map((entry) => entry.item);
  }

  #trim(): void {
    this.#entries = this.#entries
      .sort((one, other) => other.score - one.score)
      .slice(0, this.#most);
    this.#scoreToBeat = this.#entries[this.#most - 1]?.score ?? -Infinity;
  }
}

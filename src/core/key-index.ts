const bits = new Float64Array(1);
const words = new Int32Array(bits.buffer);

/**
 * Numbers each distinct tuple of numbers from 0, without allocating. Spell a tuple with `begin`
 * and `and`, then `find` or `intern` it. Tuples are told apart by a 64-bit hash.
 */
export class KeyIndex {
  size: number = 0;
  /** Three words a bucket: the two halves of the hash, and one more than the slot. */
  #buckets = new Int32Array(3 * 64);
  #mask = 63;
  #high = 0;
  #low = 0;

  begin(part: number): this {
    this.#high = 0x243f6a88;
    this.#low = 0x13198a2e;
    return this.and(part);
  }

  and(part: number): this {
    bits[0] = part;
    const high = Math.imul(this.#high ^ words[1], 0x9e3779b1);
    const low = Math.imul(this.#low ^ words[0], 0x85ebca6b);
    this.#high = Math.imul(high ^ (high >>> 15), 0x2c1b3c6d) ^ low;
    this.#low = Math.imul(low ^ (low >>> 13), 0x297a2d39) ^ (this.#high >>> 16) ^ high;
    return this;
  }

  /** The tuple's slot, or -1. */
  find(): number {
    return this.#buckets[this.#bucketOf(this.#high, this.#low) + 2] - 1;
  }

  intern(): number {
    const slot = this.find();
    if (slot >= 0) return slot;
    if (2 * this.size > this.#mask) this.#grow();
    this.#put(this.#high, this.#low, ++this.size);
    return this.size - 1;
  }

  #bucketOf(high: number, low: number): number {
    const buckets = this.#buckets;
    for (let index = low & this.#mask; ; index = (index + 1) & this.#mask) {
      const at = 3 * index;
      if (buckets[at + 2] === 0 || (buckets[at] === high && buckets[at + 1] === low)) return at;
    }
  }

  #put(high: number, low: number, entry: number): void {
    const at = this.#bucketOf(high, low);
    this.#buckets[at] = high;
    this.#buckets[at + 1] = low;
    this.#buckets[at + 2] = entry;
  }

  #grow(): void {
    const old = this.#buckets;
    this.#buckets = new Int32Array(2 * old.length);
    this.#mask = 2 * this.#mask + 1;
    for (let at = 0; at < old.length; at += 3) {
      if (old[at + 2] !== 0) this.#put(old[at], old[at + 1], old[at + 2]);
    }
  }
}

import { widened } from "./columns.ts";

/** A min-heap of handles. Equal keys leave in the order in which they came. */
export class Heap {
  size: number = 0;
  #keys = new Float64Array(64);
  #turns = new Float64Array(64);
  #handles = new Int32Array(64);
  #nextTurn = 0;

  /** The least key, or Infinity when empty. */
  get firstKey(): number {
    return this.size === 0 ? Infinity : this.#keys[0];
  }

  get first(): number {
    return this.#handles[0];
  }

  push(key: number, handle: number): void {
    if (this.size === this.#keys.length) {
      this.#keys = widened(this.#keys, this.size * 2);
      this.#turns = widened(this.#turns, this.size * 2);
      this.#handles = widened(this.#handles, this.size * 2);
    }
    let slot = this.size++;
    while (slot > 0) {
      const parent = (slot - 1) >> 1;
      if (this.#keys[parent] <= key) break;
      this.#move(parent, slot);
      slot = parent;
    }
    this.#keys[slot] = key;
    this.#turns[slot] = this.#nextTurn++;
    this.#handles[slot] = handle;
  }

  pop(): number {
    const handle = this.#handles[0];
    const last = --this.size;
    let slot = 0;
    for (let child = 1; child < last; child = 2 * slot + 1) {
      if (child + 1 < last && this.#precedes(child + 1, child)) child++;
      if (this.#precedes(last, child)) break;
      this.#move(child, slot);
      slot = child;
    }
    this.#move(last, slot);
    return handle;
  }

  #precedes(one: number, other: number): boolean {
    const keys = this.#keys;
    return (
      keys[one] < keys[other] ||
      (keys[one] === keys[other] && this.#turns[one] < this.#turns[other])
    );
  }

  #move(from: number, to: number): void {
    this.#keys[to] = this.#keys[from];
    this.#turns[to] = this.#turns[from];
    this.#handles[to] = this.#handles[from];
  }
}

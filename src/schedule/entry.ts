import { widened } from "../core/columns.ts";

/** A job or an attempt in a `Ranking`. Entries are reused, so that ranking allocates nothing. */
export class Entry {
  /** Fixed for life, so that an owner can keep more about an entry in arrays of its own. */
  readonly slot: number;
  handle: number = 0;
  /** The order: lower keys first, then lower handles. */
  key: number = NaN;
  memoryBytes: number = NaN;
  seconds: number = NaN;
  /** The least values in the subtree, which let a search skip it. */
  leastMemoryBytes: number = NaN;
  leastSeconds: number = NaN;
  parent: Entry | undefined = undefined;
  left: Entry | undefined = undefined;
  right: Entry | undefined = undefined;
  /** A hash of the handle. Keeping it in heap order balances the tree. */
  weight: number = 0;

  constructor(slot: number) {
    this.slot = slot;
  }

  precedes(other: Entry): boolean {
    return this.key < other.key || (this.key === other.key && this.handle < other.handle);
  }

  next(): Entry | undefined {
    let entry = this.right;
    if (entry !== undefined) {
      while (entry.left !== undefined) entry = entry.left;
      return entry;
    }
    entry = this;
    while (entry.parent !== undefined && entry.parent.right === entry) entry = entry.parent;
    return entry.parent;
  }

  previous(): Entry | undefined {
    let entry = this.left;
    if (entry !== undefined) {
      while (entry.right !== undefined) entry = entry.right;
      return entry;
    }
    entry = this;
    while (entry.parent !== undefined && entry.parent.left === entry) entry = entry.parent;
    return entry.parent;
  }
}

/** Lends an entry to each job or attempt for as long as it is ranked. */
export class Entries {
  /** Slot 0 is never lent, so that a handle without an entry needs no mark. */
  readonly #bySlot: Entry[] = [new Entry(0)];
  readonly #spare: Entry[] = [];
  #slots: Int32Array;

  constructor(expectedHandles: number) {
    this.#slots = new Int32Array(expectedHandles);
  }

  get size(): number {
    return this.#bySlot.length - this.#spare.length - 1;
  }

  of(handle: number): Entry | undefined {
    const slot = handle < this.#slots.length ? this.#slots[handle] : 0;
    return slot === 0 ? undefined : this.#bySlot[slot];
  }

  lend(handle: number): Entry {
    let entry = this.#spare.pop();
    if (entry === undefined) {
      entry = new Entry(this.#bySlot.length);
      this.#bySlot.push(entry);
    }
    if (handle >= this.#slots.length) this.#slots = widened(this.#slots, 2 * handle + 1);
    this.#slots[handle] = entry.slot;
    entry.handle = handle;
    return entry;
  }

  takeBack(entry: Entry): void {
    this.#slots[entry.handle] = 0;
    this.#spare.push(entry);
  }
}

import type { Entry } from "./entry.ts";

/** What a search accepts. Both bounds on memory are exclusive. */
export interface Bounds {
  /** An entry that takes no longer than this needs only to be under `shortBelowBytes`. */
  readonly shortSeconds: number;
  readonly shortBelowBytes: number;
  readonly longBelowBytes: number;
}

function isWithin(memoryBytes: number, seconds: number, bounds: Bounds): boolean {
  return (
    memoryBytes < (seconds <= bounds.shortSeconds ? bounds.shortBelowBytes : bounds.longBelowBytes)
  );
}

function search(entry: Entry | undefined, bounds: Bounds, after?: Entry): Entry | undefined {
  for (; entry !== undefined; entry = entry.right) {
    if (!isWithin(entry.leastMemoryBytes, entry.leastSeconds, bounds)) return undefined;
    if (after !== undefined && !after.precedes(entry)) continue;
    const found = search(entry.left, bounds, after);
    if (found !== undefined) return found;
    if (isWithin(entry.memoryBytes, entry.seconds, bounds)) return entry;
  }
  return undefined;
}

/** Brings an entry's least values up to date, and says whether they changed. */
function summarise(entry: Entry): boolean {
  const { left, right } = entry;
  let { memoryBytes, seconds } = entry;
  if (left !== undefined) {
    if (left.leastMemoryBytes < memoryBytes) memoryBytes = left.leastMemoryBytes;
    if (left.leastSeconds < seconds) seconds = left.leastSeconds;
  }
  if (right !== undefined) {
    if (right.leastMemoryBytes < memoryBytes) memoryBytes = right.leastMemoryBytes;
    if (right.leastSeconds < seconds) seconds = right.leastSeconds;
  }
  if (memoryBytes === entry.leastMemoryBytes && seconds === entry.leastSeconds) return false;
  entry.leastMemoryBytes = memoryBytes;
  entry.leastSeconds = seconds;
  return true;
}

function summariseUpward(entry: Entry | undefined): void {
  while (entry !== undefined && summarise(entry)) entry = entry.parent;
}

function hashOf(handle: number): number {
  const mixed = Math.imul(handle ^ (handle >>> 15), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >> 2;
}

/** Entries in order (a treap), searchable by the memory and time that they take. */
export class Ranking {
  first: Entry | undefined = undefined;
  #last: Entry | undefined = undefined;
  #root: Entry | undefined = undefined;

  get leastSeconds(): number {
    return this.#root === undefined ? Infinity : this.#root.leastSeconds;
  }

  insert(entry: Entry): void {
    entry.left = entry.right = undefined;
    entry.weight = hashOf(entry.handle);
    entry.leastMemoryBytes = entry.memoryBytes;
    entry.leastSeconds = entry.seconds;
    const last = this.#last;
    if (last === undefined) {
      entry.parent = undefined;
      this.#root = this.first = this.#last = entry;
      return;
    }
    if (last.precedes(entry)) {
      entry.parent = last;
      this.#last = last.right = entry;
    } else {
      this.#attachAsLeaf(entry, this.#root as Entry);
    }
    summariseUpward(entry.parent);
    while (entry.parent !== undefined && entry.weight < entry.parent.weight) {
      this.#lift(entry, entry.parent);
    }
  }

  remove(entry: Entry): void {
    if (entry === this.first) this.first = entry.next();
    if (entry === this.#last) this.#last = entry.previous();
    while (entry.left !== undefined && entry.right !== undefined) {
      this.#lift(entry.left.weight < entry.right.weight ? entry.left : entry.right, entry);
    }
    this.#replace(entry, entry.left ?? entry.right);
    summariseUpward(entry.parent);
  }

  move(entry: Entry, key: number): void {
    const previous = entry.previous();
    const next = entry.next();
    entry.key = key;
    if (previous?.precedes(entry) !== false && next?.precedes(entry) !== true) return;
    this.remove(entry);
    this.insert(entry);
  }

  /** The first entry within the bounds, among those that `after` precedes. */
  firstWithin(bounds: Bounds, after?: Entry): Entry | undefined {
    return search(this.#root, bounds, after);
  }

  #attachAsLeaf(entry: Entry, root: Entry): void {
    for (let parent = root; ; ) {
      const goesLeft = entry.precedes(parent);
      const child = goesLeft ? parent.left : parent.right;
      if (child !== undefined) {
        parent = child;
        continue;
      }
      entry.parent = parent;
      if (goesLeft) parent.left = entry;
      else parent.right = entry;
      if (goesLeft && parent === this.first) this.first = entry;
      return;
    }
  }

  #replace(entry: Entry, replacement: Entry | undefined): void {
    const { parent } = entry;
    if (replacement !== undefined) replacement.parent = parent;
    if (parent === undefined) this.#root = replacement;
    else if (parent.left === entry) parent.left = replacement;
    else parent.right = replacement;
  }

  /** Rotates a child above its parent. */
  #lift(child: Entry, parent: Entry): void {
    this.#replace(parent, child);
    const isLeft = parent.left === child;
    const moved = isLeft ? child.right : child.left;
    if (isLeft) {
      parent.left = moved;
      child.right = parent;
    } else {
      parent.right = moved;
      child.left = parent;
    }
    if (moved !== undefined) moved.parent = parent;
    parent.parent = child;
    child.leastMemoryBytes = parent.leastMemoryBytes;
    child.leastSeconds = parent.leastSeconds;
    summarise(parent);
  }
}

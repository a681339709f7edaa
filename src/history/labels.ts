import { widened } from "../core/columns.ts";
import { NO_LABEL } from "../core/dictionary.ts";
import { InputError } from "../core/errors.ts";
import { formatSize } from "../core/units.ts";
import { MOST_LABEL_BYTES } from "./limits.ts";

const FNV_PRIME = 0x01000193;

function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], FNV_PRIME);
  return hash ^ (hash >>> 15);
}

/**
 * A dictionary over bytes. It makes no string until a label is asked for, so that ten million job
 * ids cost little more than their digits.
 */
export class ByteLabels {
  size: number = 1;
  #pool: Buffer = Buffer.allocUnsafeSlow(256);
  /** Label `code` lies in the pool from `#offsets[code]` to `#offsets[code + 1]`. */
  #offsets = new Uint32Array(16);
  /** Pairs of a hash and a code, by open addressing. */
  #slots = new Int32Array(32);
  /** The first labels are kept once made: a replay asks for its user's at every job. */
  readonly #texts: (string | undefined)[] = new Array(4096).fill(undefined);

  intern(bytes: Uint8Array, start: number, end: number): number {
    if (start === end) return NO_LABEL;
    const hash = hashOf(bytes, start, end);
    const slots = this.#slots;
    const slot = this.#slotOf(hash, bytes, start, end);
    if (slots[slot + 1] !== NO_LABEL) return slots[slot + 1];
    const code = this.append(bytes, start, end);
    slots[slot] = hash;
    slots[slot + 1] = code;
    if (code * 3 > slots.length) this.#spread();
    return code;
  }

  internText(text: string): number {
    const bytes = Buffer.from(text);
    return this.intern(bytes, 0, bytes.length);
  }

  has(text: string): boolean {
    const bytes = Buffer.from(text);
    return (
      this.#slots[this.#slotOf(hashOf(bytes, 0, bytes.length), bytes, 0, bytes.length) + 1] !==
      NO_LABEL
    );
  }

  appendText(text: string): number {
    const bytes = Buffer.from(text);
    return this.append(bytes, 0, bytes.length);
  }

  /** A new code, even if another has the same label. `intern` does not find it. */
  append(bytes: Uint8Array, start: number, end: number): number {
    const code = this.size++;
    if (code + 2 > this.#offsets.length) this.#offsets = widened(this.#offsets, code * 2);
    let to = this.#offsets[code];
    if (to + end - start > this.#pool.length) this.#widenPool(to + end - start);
    const pool = this.#pool;
    for (let at = start; at < end; at++) pool[to++] = bytes[at];
    this.#offsets[code + 1] = to;
    return code;
  }

  /** A new code with the label of `code`, for another job under the same id. */
  twin(code: number): number {
    return this.append(this.#pool, this.#offsets[code], this.#offsets[code + 1]);
  }

  matches(code: number, bytes: Uint8Array, start: number, end: number): boolean {
    let from = this.#offsets[code];
    if (this.#offsets[code + 1] - from !== end - start) return false;
    const pool = this.#pool;
    for (let at = start; at < end; at++) if (pool[from++] !== bytes[at]) return false;
    return true;
  }

  label(code: number): string {
    const known = this.#texts[code];
    if (known !== undefined) return known;
    const text = this.#pool.toString("utf8", this.#offsets[code], this.#offsets[code + 1]);
    if (code < this.#texts.length) this.#texts[code] = text;
    return text;
  }

  /** The slot that holds these bytes, or the free one where they belong. */
  #slotOf(hash: number, bytes: Uint8Array, start: number, end: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== NO_LABEL; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.matches(slots[slot + 1], bytes, start, end)) break;
    }
    return slot;
  }

  #widenPool(neededBytes: number): void {
    if (neededBytes > MOST_LABEL_BYTES) {
      const most = formatSize(MOST_LABEL_BYTES);
      throw new InputError(`A column holds over ${most} of distinct text. Read a shorter period.`);
    }
    const pool = Buffer.allocUnsafeSlow(Math.min(MOST_LABEL_BYTES, neededBytes * 2));
    this.#pool.copy(pool);
    this.#pool = pool;
  }

  #spread(): void {
    const old = this.#slots;
    const slots = new Int32Array(old.length * 2);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === NO_LABEL) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== NO_LABEL) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}

const MOST_REMEMBERED = 1 << 18;

/** Parses each distinct cell once: most columns repeat a few values millions of times. */
export class Remembered<Value> {
  readonly #parse: (text: string) => Value;
  #cells = new ByteLabels();
  #values: (Value | undefined)[] = [];

  constructor(parse: (text: string) => Value) {
    this.#parse = parse;
  }

  of(bytes: Uint8Array, start: number, end: number): Value {
    if (this.#cells.size > MOST_REMEMBERED) [this.#cells, this.#values] = [new ByteLabels(), []];
    const code = this.#cells.intern(bytes, start, end);
    let value = this.#values[code];
    if (value === undefined) {
      value = this.#parse(this.#cells.label(code));
      this.#values[code] = value;
    }
    return value;
  }
}

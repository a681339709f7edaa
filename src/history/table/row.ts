import type { Texts } from "../builder.ts";
import type { Remembered } from "../labels.ts";
import { MOST_COLUMNS } from "../limits.ts";
import type { RowError } from "../reading.ts";

const SPACE = 32;

/** The index of a column that a file lacks. Its cell is always empty. */
export const ABSENT: number = MOST_COLUMNS + 1;

/** The current row of a table, as places in a block of bytes. One object serves every row. */
export class Row {
  bytes: Buffer = Buffer.alloc(0);
  readonly starts: Int32Array = new Int32Array(ABSENT + 1);
  readonly ends: Int32Array = new Int32Array(ABSENT + 1);
  count: number = 0;
  /** The line of the file on which the row begins, from 1. */
  line: number = 0;
  /** Why the row could not be cut into its cells, if it could not. */
  fault: RowError | undefined = undefined;

  text(column: number): string {
    return this.bytes.toString("utf8", this.starts[column], this.ends[column]);
  }

  texts(): string[] {
    return Array.from({ length: this.count }, (_, column) => this.text(column));
  }

  /** The cells with the blanks around them, which matter once cells are joined again. */
  rawTexts(): string[] {
    const { bytes, starts, ends } = this;
    return Array.from({ length: this.count }, (_, column) => {
      let [start, end] = [starts[column], ends[column]];
      while (bytes[start - 1] === SPACE) start--;
      while (bytes[end] === SPACE) end++;
      return bytes.toString("utf8", start, end);
    });
  }

  isEmpty(column: number): boolean {
    return this.starts[column] === this.ends[column];
  }

  isBlankFrom(first: number): boolean {
    for (let column = first; column < this.count; column++) if (!this.isEmpty(column)) return false;
    return true;
  }

  /** Copies a cell into a text column of the attempts table. */
  store(column: number, into: Texts, row: number): void {
    into.codes[row] = this.code(column, into);
  }

  code(column: number, { labels }: Texts): number {
    return labels.intern(this.bytes, this.starts[column], this.ends[column]);
  }

  parsed<Value>(column: number, by: Remembered<Value>): Value {
    return by.of(this.bytes, this.starts[column], this.ends[column]);
  }

  setTexts(cells: readonly string[]): void {
    this.bytes = Buffer.from(cells.join(""));
    this.count = cells.length;
    let at = 0;
    for (let column = 0; column < cells.length; column++) {
      this.starts[column] = at;
      at += Buffer.byteLength(cells[column]);
      this.ends[column] = at;
    }
  }

  padTo(width: number): void {
    for (; this.count < width; this.count++) this.starts[this.count] = this.ends[this.count] = 0;
  }
}

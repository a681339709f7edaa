import { MOST_COLUMNS } from "../limits.ts";
import type { Row } from "./row.ts";

const LINE_FEED = 10;
const RETURN = 13;
const SPACE = 32;
const QUOTE = 34;

/** The block ends before the row does. */
export const INCOMPLETE: number = -1;

/** Cuts text into rows of cells. */
export interface Splitter {
  /** The lines that the last row took. */
  readonly lines: number;
  /** Fills `row` from `start`, and gives where the next begins. `end` follows a line feed. */
  split(bytes: Buffer, start: number, end: number, row: Row, isLast: boolean): number;
}

/** Sets a cell, less the blanks around it. */
export function setCell(row: Row, column: number, from: number, to: number): void {
  const { bytes } = row;
  let start = from;
  let end = to;
  while (start < end && (bytes[end - 1] === SPACE || bytes[end - 1] === RETURN)) end--;
  while (start < end && bytes[start] === SPACE) start++;
  row.starts[column] = start;
  row.ends[column] = end;
}

/** Cells between delimiters of any length, in double quotes where `hasQuotes`, as in CSV. */
export class DelimitedSplitter implements Splitter {
  lines: number = 1;
  readonly #delimiter: Buffer;
  readonly #quote: number;
  readonly #cellsWithQuotes: number[] = [];

  constructor(delimiter: string, hasQuotes: boolean) {
    this.#delimiter = Buffer.from(delimiter);
    this.#quote = hasQuotes ? QUOTE : -1;
  }

  split(bytes: Buffer, start: number, end: number, row: Row, isLast: boolean): number {
    const first = this.#delimiter[0];
    const width = this.#delimiter.length;
    const quote = this.#quote;
    row.bytes = bytes;
    this.lines = 1;
    let at = start;
    for (let column = 0; ; column = Math.min(column + 1, MOST_COLUMNS)) {
      let after = at;
      if (quote === QUOTE && (bytes[at] === QUOTE || bytes[at] === SPACE)) {
        after = this.#readQuoted(row, column, at, end, isLast);
        if (after === INCOMPLETE) return this.#abandon();
      }
      if (after === at) {
        for (let byte = bytes[after]; byte !== LINE_FEED; byte = bytes[++after]) {
          if (byte === first && (width === 1 || this.#isDelimiter(bytes, after))) break;
        }
        setCell(row, column, at, after);
      }
      if (bytes[after] === LINE_FEED) {
        row.count = column + 1;
        if (this.#cellsWithQuotes.length > 0) this.#undoubleQuotes(row);
        return after + 1;
      }
      at = after + width;
    }
  }

  #isDelimiter(bytes: Buffer, at: number): boolean {
    const delimiter = this.#delimiter;
    for (let index = 0; index < delimiter.length; index++) {
      if (bytes[at + index] !== delimiter[index]) return false;
    }
    return true;
  }

  /** Gives the place after a quoted cell, or `start` if the quote is only a part of the text. */
  #readQuoted(row: Row, column: number, start: number, end: number, isLast: boolean): number {
    const { bytes } = row;
    let opening = start;
    while (bytes[opening] === SPACE) opening++;
    if (bytes[opening] !== QUOTE) return start;
    let lines = 0;
    let hasQuotes = false;
    let closing = opening + 1;
    for (; closing < end; closing++) {
      if (bytes[closing] === LINE_FEED) lines++;
      if (bytes[closing] !== QUOTE) continue;
      if (bytes[closing + 1] !== QUOTE) break;
      hasQuotes = true;
      closing++;
    }
    if (closing >= end) return isLast ? start : INCOMPLETE;
    let after = closing + 1;
    while (bytes[after] === SPACE || bytes[after] === RETURN) after++;
    if (bytes[after] !== LINE_FEED && !this.#isDelimiter(bytes, after)) return start;
    row.starts[column] = opening + 1;
    row.ends[column] = closing;
    this.lines += lines;
    if (hasQuotes && column < MOST_COLUMNS) this.#cellsWithQuotes.push(column);
    return after;
  }

  #abandon(): number {
    this.#cellsWithQuotes.length = 0;
    return INCOMPLETE;
  }

  /** This rewrites the block, so it waits until the row is whole and will not be split again. */
  #undoubleQuotes({ bytes, starts, ends }: Row): void {
    for (const column of this.#cellsWithQuotes.splice(0)) {
      let to = starts[column];
      for (let from = to; from < ends[column]; from++) {
        bytes[to++] = bytes[from];
        if (bytes[from] === QUOTE) from++;
      }
      ends[column] = to;
    }
  }
}

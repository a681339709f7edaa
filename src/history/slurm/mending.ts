import { LINE_FEED } from "../input/input.ts";
import { RowError } from "../reading.ts";
import type { Layout } from "../table/header.ts";
import type { Row } from "../table/row.ts";
import { INCOMPLETE, type Splitter } from "../table/split.ts";
import { align, type Field, fitsField, isFreeText } from "./alignment.ts";

const MOST_LINES = 1000;
const MOST_STRAY_DELIMITERS = 400;
const MOST_TRIES = 8;
const IN_DOUBT = "a row that can be cut into columns in more than one way";

export interface MendingListener {
  /** The last cell of the row before goes on with this line. */
  onTail(line: string): void;
  /** A name such as the user's could be read in two ways, and is left unknown. */
  onDoubt(column: number, line: number): void;
}

/**
 * sacct quotes nothing, so a name, constraint, comment or submit line may hold the delimiter or a
 * line break. This passes sound rows through, and cuts the others by what each field may hold.
 */
export class MendingSplitter implements Splitter {
  lines: number = 1;
  readonly #plain: Splitter;
  readonly #layout: Layout;
  readonly #fields: readonly Field[];
  readonly #listener: MendingListener;
  /** The cells of a sound row: one more than the fields if `sacct -p` ends each with a delimiter. */
  readonly #width: number;
  readonly #firstFree: number;
  /** A column after the first free text that starts with a digit, and so shows a shift cheaply. */
  readonly #anchors: Int32Array;

  constructor(
    plain: Splitter,
    layout: Layout,
    fields: readonly Field[],
    listener: MendingListener,
  ) {
    this.#plain = plain;
    this.#layout = layout;
    this.#listener = listener;
    const lines = layout.sample.filter((line) => line.includes(layout.delimiter)).slice(0, 50);
    const closed = lines.filter(
      (line) =>
        line.trimEnd().endsWith(layout.delimiter) &&
        line.split(layout.delimiter).length > fields.length,
    );
    const isClosed = closed.length * 2 > lines.length;
    this.#fields = isClosed ? [...fields, { kind: "end", isRead: false }] : fields;
    this.#width = this.#fields.length;
    this.#firstFree = fields.findIndex(({ kind }) => isFreeText(kind));
    const isAnchor = (column: number): boolean =>
      this.#firstFree >= 0 &&
      column > this.#firstFree &&
      /^(id|exit|date|span|amount)$/.test(fields[column].kind);
    this.#anchors = Int32Array.from([...fields.keys()].filter(isAnchor).slice(-3));
  }

  split(bytes: Buffer, start: number, end: number, row: Row, isLast: boolean): number {
    const next = this.#plain.split(bytes, start, end, row, isLast);
    this.lines = this.#plain.lines;
    if (next === INCOMPLETE || (row.count === this.#width && this.#looksUnshifted(row)))
      return next;
    return row.isBlankFrom(0) ? next : this.#mend(bytes, next, end, row, isLast);
  }

  #looksUnshifted({ bytes, starts, ends }: Row): boolean {
    for (let index = 0; index < this.#anchors.length; index++) {
      const column = this.#anchors[index];
      if (starts[column] === ends[column] || (bytes[starts[column]] - 48) >>> 0 <= 9) continue;
      if (
        !/^(Unknown|None|UNLIMITED)$/.test(bytes.toString("latin1", starts[column], ends[column]))
      ) {
        return false;
      }
    }
    return true;
  }

  #mend(bytes: Buffer, afterFirst: number, end: number, row: Row, isLast: boolean): number {
    const { delimiter } = this.#layout;
    const fields = this.#fields;
    const pieces = row.rawTexts();
    const opensRow =
      pieces.length > this.#firstFree &&
      fields
        .slice(0, Math.max(1, this.#firstFree))
        .every((field, at) => fitsField(field, pieces[at]));
    const isTail = !opensRow && pieces.length < this.#width && this.#firstFree >= 0;
    if (isTail && isFreeText(fields[this.#width - 1].kind) && !/^\d+([_+.]\S*)?$/.test(pieces[0])) {
      this.#listener.onTail(pieces.join(delimiter));
      row.count = 0;
      return afterFirst;
    }

    let next = afterFirst;
    for (let lines = 0, tries = 0; opensRow && lines < MOST_LINES && tries < MOST_TRIES; lines++) {
      if (pieces.length > this.#width + MOST_STRAY_DELIMITERS) break;
      if (pieces.length >= this.#width) {
        tries++;
        if (this.#cut(pieces, row)) {
          this.lines += lines;
          return next;
        }
      }
      if (this.#firstFree < 0) break;
      if (next === end) return isLast ? afterFirst : INCOMPLETE;
      const lineEnd = bytes.indexOf(LINE_FEED, next);
      const more = bytes.toString("utf8", next, lineEnd).replace(/\r$/, "").split(delimiter);
      // A whole row is no continuation: the line before it was cut short.
      const isRow =
        more.length >= this.#width && more.length <= this.#width + MOST_STRAY_DELIMITERS;
      if (isRow && pieces.length > 1 && align(more, fields, delimiter)) break;
      pieces[pieces.length - 1] += `\n${more[0]}`;
      for (const piece of more.slice(1)) pieces.push(piece);
      next = lineEnd + 1;
    }
    return afterFirst;
  }

  #cut(pieces: readonly string[], row: Row): boolean {
    const aligned = align(pieces, this.#fields, this.#layout.delimiter);
    if (!aligned) return false;
    for (const column of aligned.doubts) {
      aligned.cells[column] = "";
      if (this.#fields[column].isFamiliar) this.#listener.onDoubt(column, row.line);
      else {
        const detail =
          `text with "${this.#layout.delimiter}" in it leaves ${this.#layout.header.names[column]} ` +
          "in doubt. Give sacct a --delimiter that no text holds";
        row.fault = new RowError(IN_DOUBT, detail);
      }
    }
    row.setTexts(aligned.cells.map((cell) => cell.trim()));
    return true;
  }
}

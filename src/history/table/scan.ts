import { isTotalRow, TOTAL } from "../../core/total-row.ts";
import { type Input, LINE_FEED } from "../input/input.ts";
import { BROKEN_ROW, RowError, type Tally } from "../reading.ts";
import { keyOf, type Layout } from "./header.ts";
import { Row } from "./row.ts";
import { DelimitedSplitter, INCOMPLETE, type Splitter } from "./split.ts";

/** Takes one row. It throws a `RowError` if the row cannot be read. */
export type RowHandler = (row: Row) => void;

/** Files joined with `cat` repeat their header, perhaps behind a byte-order mark. */
function headerTest({ header: { names } }: Layout): (row: Row) => boolean {
  const last = names.length - 1;
  const lastBytes = Buffer.byteLength(names[last]);
  const lastInitial = Buffer.from(names[last])[0] | 32;
  return (row) =>
    row.count > last &&
    row.ends[last] - row.starts[last] === lastBytes &&
    (row.bytes[row.starts[last]] | 32) === lastInitial &&
    names.every((name, column) => keyOf(row.text(column)) === keyOf(name));
}

/** The first cell's length and initial rule out nearly every row, with no string made. */
function isTotal(row: Row): boolean {
  const initial = row.bytes[row.starts[0]] | 32;
  if (row.ends[0] - row.starts[0] !== TOTAL.length || initial !== TOTAL.charCodeAt(0)) return false;
  return isTotalRow(row.texts());
}

/** Passes each row of a text table to `handle`, and accounts for every one in the tally. */
export async function scanRows(
  input: Input,
  layout: Layout,
  tally: Tally,
  handle: RowHandler,
  splitter: Splitter = new DelimitedSplitter(layout.delimiter, true),
): Promise<void> {
  const row = new Row();
  const width = layout.header.names.length;
  const isHeader = headerTest(layout);
  let line = 1;
  let firstShortLine = 0;

  const checkWidth = (isFileEnd: boolean): void => {
    const detail = `the row has ${row.count} cells and not ${width}`;
    if (isFileEnd && input.endsMidLine && row.count < width) {
      throw new RowError(BROKEN_ROW, `the file is cut off: ${detail}`);
    }
    if (row.count * 2 < width || !row.isBlankFrom(width)) throw new RowError(BROKEN_ROW, detail);
    if (row.count < width) firstShortLine ||= row.line;
    row.padTo(width);
  };

  await input.scan((block, isLast) => {
    const end = block.lastIndexOf(LINE_FEED) + 1;
    let at = 0;
    for (; at < end && line <= layout.skippedLines; line++) at = block.indexOf(LINE_FEED, at) + 1;
    while (at < end) {
      row.line = line;
      const next = splitter.split(block, at, end, row, isLast);
      if (next === INCOMPLETE) break;
      at = next;
      line += splitter.lines;
      if (row.isBlankFrom(0) || isHeader(row)) continue;
      tally.rows++;
      try {
        if (row.fault !== undefined) throw row.fault;
        if (row.count !== width) checkWidth(isLast && at === end);
        if (isTotal(row)) tally.leaveOut("a row of totals", `${input.name}:${row.line}`);
        else handle(row);
      } catch (error) {
        row.fault = undefined;
        tally.damaged(`${input.name}:${row.line}`, error);
      }
    }
    return at;
  });
  if (firstShortLine > 0) {
    tally.note(
      `${input.name}:${firstShortLine}: this row is shorter than the header. ` +
        "The last cells of such rows are taken as empty.",
    );
  }
}

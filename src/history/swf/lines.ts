import { BAD_VALUE, BROKEN_ROW, quoted, RowError } from "../reading.ts";

export const FIELD_COUNT: number = 18;
const TAB = 9;
const LINE_FEED = 10;
const RETURN = 13;
const SPACE = 32;
const MINUS = 45;
const POINT = 46;
const ZERO = 48;
const NINE = 57;
const LARGEST = 1e18;
const SEPARATORS = /[\s,;|]+/;

/**
 * Reads the line at `start` into `fields`, if it is 18 plain numbers between blanks, as nearly all
 * are. Gives the start of the next line, or -1.
 */
export function readPlainLine(bytes: Uint8Array, start: number, fields: Float64Array): number {
  let at = start;
  let byte = bytes[at];
  for (let field = 0; field < FIELD_COUNT; field++) {
    while (byte === SPACE || byte === TAB) byte = bytes[++at];
    const isNegative = byte === MINUS;
    if (isNegative) byte = bytes[++at];
    let value = byte - ZERO;
    if (value < 0 || value > 9) return -1;
    for (byte = bytes[++at]; byte >= ZERO && byte <= NINE; byte = bytes[++at]) {
      value = value * 10 + byte - ZERO;
    }
    if (byte === POINT) {
      let scale = 1;
      for (byte = bytes[++at]; byte >= ZERO && byte <= NINE; byte = bytes[++at]) {
        value = value * 10 + byte - ZERO;
        scale *= 10;
      }
      value /= scale;
    }
    if (byte > SPACE || !(value < LARGEST)) return -1;
    fields[field] = isNegative ? -value : value;
  }
  while (byte === SPACE || byte === TAB || byte === RETURN) byte = bytes[++at];
  return byte === LINE_FEED ? at + 1 : -1;
}

function cellsOf(line: string): string[] {
  const bare = line.replaceAll('"', "").trim();
  const hasDecimalCommas = /\d[\s;|]+-?\d/.test(bare);
  return (hasDecimalCommas ? bare.replace(/(\d),(\d)/g, "$1.$2") : bare)
    .split(SEPARATORS)
    .filter((cell) => cell !== "");
}

/** Reads any other line of numbers: with exponents, more fields, or a spreadsheet's separators. */
export function readOddLine(line: string, fields: Float64Array): void {
  const cells = cellsOf(line);
  if (cells.length < FIELD_COUNT || cells.length >= 2 * FIELD_COUNT - 1) {
    const detail = `the row has ${cells.length} fields and not ${FIELD_COUNT}`;
    throw new RowError(BROKEN_ROW, detail);
  }
  for (let field = 0; field < FIELD_COUNT; field++) {
    fields[field] = Number(cells[field]);
    if (!(Math.abs(fields[field]) < LARGEST)) {
      const detail = `field ${field + 1} is ${quoted(cells[field])}, which is not a number`;
      throw new RowError(BAD_VALUE, detail);
    }
  }
}

const NUMBERS_ALONE = /^[\s"]*\d[-\d.,;|\s"eE+]*$/;

/** Whether a text has the archive's header, or opens with rows of 18 numbers under no names. */
export function isSwf(head: string): boolean {
  const top = head.slice(0, 1 << 14);
  if (/^"?;\s*(MaxJobs|MaxRecords|MaxProcs|UnixStartTime|Computer)\s*:/im.test(top)) return true;
  const lines = top.split("\n", 400).filter((line) => !/^("?[;#]|[\s,;|]*$)/.test(line));
  const first = lines.findIndex((line) => NUMBERS_ALONE.test(line));
  const isTitle = (line: string): boolean => line.split(/[\t,;|]+/).length < FIELD_COUNT / 2;
  if (first < 0 || !lines.slice(0, first).every(isTitle)) return false;
  return cellsOf(lines[first]).length === FIELD_COUNT;
}

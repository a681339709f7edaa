import { InputError } from "../../core/errors.ts";
import type { Input } from "../input/input.ts";
import { MOST_COLUMNS } from "../limits.ts";
import { ABSENT, Row } from "./row.ts";
import { DelimitedSplitter } from "./split.ts";

const COMMON_DELIMITERS = ["|", "\t", ",", ";"];
/** How far down a header may lie, under titles and blank lines. */
const MOST_TITLE_LINES = 60;
const SAMPLE_LINES = 2000;

/** A column's name with its case, blanks and punctuation set aside. */
export const keyOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}%]/gu, "");

/** The names of a table's columns. */
export class Header {
  readonly names: readonly string[];
  readonly #columns = new Map<string, number>();

  constructor(names: readonly string[]) {
    this.names = names;
    for (const [column, name] of names.entries()) {
      if (!this.#columns.has(keyOf(name))) this.#columns.set(keyOf(name), column);
    }
  }

  /** The first of these columns that the table has, or ABSENT. */
  find(...names: readonly string[]): number {
    for (const name of names) {
      const exact = this.names.indexOf(name);
      const column = exact >= 0 ? exact : this.#columns.get(keyOf(name));
      if (column !== undefined) return column;
    }
    return ABSENT;
  }

  has(...names: readonly string[]): boolean {
    return this.find(...names) !== ABSENT;
  }
}

/** How a text is cut into a table. */
export interface Layout {
  readonly header: Header;
  readonly delimiter: string;
  /** The lines before the first row: titles and the header. */
  readonly skippedLines: number;
  /** The first lines from there on. */
  readonly sample: readonly string[];
}

const lineRow = new Row();

export function cellsOf(line: string, delimiter: string): string[] {
  const bytes = Buffer.from(`${line}\n`);
  new DelimitedSplitter(delimiter, true).split(bytes, 0, bytes.length, lineRow, true);
  return lineRow.texts();
}

function delimitersOf(line: string): string[] {
  // sacct --delimiter takes any text, and it shows between the first two names.
  const between = /^[A-Za-z]+([^A-Za-z\r]{1,16})[A-Za-z]/.exec(line)?.[1];
  const isOwn = between !== undefined && !/["\d]/.test(between) && /[^ _]/.test(between);
  const common = COMMON_DELIMITERS.filter((delimiter) => line.includes(delimiter));
  return isOwn && !common.includes(between.trim()) ? [between, ...common] : [...common, ","];
}

function withoutTrailingBlanks(cells: string[]): string[] {
  return cells.slice(0, cells.findLastIndex((cell) => cell !== "") + 1);
}

/** Finds the header: the line near the top with the most names that `isKnown` accepts. */
export function findHeader(input: Input, isKnown: (key: string) => boolean): Layout | undefined {
  const lines = input.head.split("\n", SAMPLE_LINES);
  let best: Layout | undefined;
  let bestScore = 0;
  for (const [index, line] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    for (const delimiter of delimitersOf(line)) {
      const names = withoutTrailingBlanks(cellsOf(line, delimiter));
      const score = new Set(names.map(keyOf).filter(isKnown)).size;
      if (score <= bestScore) continue;
      bestScore = score;
      const sample = lines.slice(index + 1);
      best = { header: new Header(names), delimiter, skippedLines: index + 1, sample };
    }
  }
  if (best && best.header.names.length > MOST_COLUMNS) {
    throw new InputError(`${input.name}: a table may have ${MOST_COLUMNS} columns at most.`);
  }
  return best;
}

/** The layout of a text with no header, whose columns are known by other means. */
export function headerless(input: Input, names: readonly string[]): Layout {
  const lines = input.head.split("\n", SAMPLE_LINES);
  const top = lines.slice(0, MOST_TITLE_LINES);
  const ownDelimiters = top.flatMap((line) => /^[\w.+]+([^\w\s".:+-]{1,16})/.exec(line)?.[1] ?? []);
  let best = { delimiter: ",", fits: 0, skippedLines: 0 };
  for (const delimiter of new Set([...COMMON_DELIMITERS, ...ownDelimiters])) {
    const fits = top.map((line) => {
      const cells = cellsOf(line, delimiter);
      const filled = withoutTrailingBlanks(cells).length;
      return filled > Math.min(1, names.length - 1) && cells.length >= names.length;
    });
    const count = fits.filter(Boolean).length;
    if (count > best.fits) best = { delimiter, fits: count, skippedLines: fits.indexOf(true) };
  }
  const { delimiter, skippedLines } = best;
  return { header: new Header(names), delimiter, skippedLines, sample: lines.slice(skippedLines) };
}

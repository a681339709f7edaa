import { slurmBytes, slurmSeconds } from "../../backend/slurm/sacct/values.ts";
import { InputError } from "../../core/errors.ts";
import { DAY, parseDuration, parseSize } from "../../core/units.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import { BAD_VALUE, quoted, RowError, type Tally } from "../reading.ts";
import { Dates } from "./dates.ts";
import { cellsOf, type Header, type Layout } from "./header.ts";
import type { Row } from "./row.ts";

/** The last form is a value that a narrow column has cut short. */
const UNKNOWN =
  /^(-+|\?|#?n\/?a|<na>|na[nt]|null|\\n|none|unknown|unlimited|partition_limit|invalid|infinite|[\d:.T-]+\+)$/i;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}([,.'’ \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$/;
const SHOWS_DECIMAL_COMMA =
  /^-?((\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+|\d+(\.\d{3})+,\d+)( ?[a-z%]+)?|\d+(\.\d{3}){2,})$/i;
const LONGEST_VALUE = 100;
/** Nothing that a history measures is larger, and sums of such values stay finite. */
const LARGEST = 1e20;
const EXACT_DIGITS = 15;
/** The days from a spreadsheet's day 0 to 1970, and its days from 1982 to 2119. */
const SPREADSHEET = { epochDay: 25_569, firstDay: 30_000, lastDay: 80_000 };

const SPREADSHEET_DAY = /^[3-7]\d{4}[.,](\d{5,})$/;

const ZERO = 48;
const POINT = 46;

/** A spreadsheet's dates are days, with long fractions that all come to whole seconds. */
function showsSpreadsheetDays(cells: readonly string[]): boolean {
  const fractions = cells.flatMap((cell) => SPREADSHEET_DAY.exec(cell)?.[1] ?? []);
  const isWholeSeconds = (digits: string): boolean => {
    const seconds = Number(`0.${digits}`) * DAY;
    return Math.abs(seconds - Math.round(seconds)) <= DAY / 10 ** digits.length / 2 + 1e-4;
  };
  return fractions.length > 1 && fractions.every(isWholeSeconds);
}

/** Reads the values of one file's cells. An unknown value is NaN, and a bad one a `RowError`. */
export class Cells {
  readonly dates: Dates;
  readonly #input: Input;
  readonly #header: Header;
  readonly #hasDecimalCommas: boolean;
  #hasSpreadsheetDays: boolean;

  constructor(input: Input, { header, delimiter, sample }: Layout, options: ReadOptions) {
    this.#input = input;
    this.#header = header;
    this.dates = new Dates(options, input.head);
    const cells = sample.slice(0, 200).flatMap((line) => cellsOf(line, delimiter));
    const count = (form: RegExp): number => cells.filter((cell) => form.test(cell)).length;
    this.#hasDecimalCommas =
      !input.isExact && count(SHOWS_DECIMAL_COMMA) > count(/^-?\d+\.(\d\d?|\d{4,})$/);
    this.#hasSpreadsheetDays = showsSpreadsheetDays(cells);
  }

  /** For a reader that knows its table to have no dates, whatever its times look like. */
  ruleOutSpreadsheetDays(): void {
    this.#hasSpreadsheetDays = false;
  }

  number(row: Row, column: number): number {
    const value = this.#plainNumber(row, column);
    if (value >= 0 || row.isEmpty(column)) return value;
    return this.#spelled(row, column, "a number", (text) => this.#number(text.replace(/ ?%$/, "")));
  }

  /** A moment: a date, or a number of `unitSeconds`, which by default its size decides. */
  time(row: Row, column: number, unitSeconds?: number): number {
    const date = this.dates.plain(row.bytes, row.starts[column], row.ends[column]);
    if (!Number.isNaN(date) || row.isEmpty(column)) return date;
    const count = this.#plainNumber(row, column);
    if (count >= 0) return this.#clockTime(count, unitSeconds);
    return this.#spelled(row, column, "a date with a year, or a number of seconds", (text) => {
      const number = this.#number(text);
      if (!Number.isNaN(number)) return this.#clockTime(number, unitSeconds);
      return this.dates.spelled(text, () => `${this.#input.name}:${row.line}`);
    });
  }

  /** A length of time: `1-02:03:04`, `1m 8s`, or a number of `unitSeconds`. */
  seconds(row: Row, column: number, unitSeconds: number = 1): number {
    const count = this.#plainNumber(row, column);
    if (count >= 0 || row.isEmpty(column)) return scaled(count, unitSeconds);
    const clock = slurmSeconds(row.bytes, row.starts[column], row.ends[column]);
    if (clock >= 0) return clock;
    return this.#spelled(row, column, "a length of time", (text) => {
      const number = this.#number(text);
      if (!Number.isNaN(number)) return scaled(number, unitSeconds);
      return parseDuration(text.replace(/^(\d+) days?,? (?=\d+:)/, "$1-").replace(",", "."));
    });
  }

  /** A size: `4G`, `206.9 MB`, or a number of `unitBytes`. */
  bytes(row: Row, column: number, unitBytes: number = 1): number {
    const count = this.#plainNumber(row, column);
    if (count >= 0 || row.isEmpty(column)) return count * unitBytes;
    const size = slurmBytes(row.bytes, row.starts[column], row.ends[column]);
    if (size >= 0) return size;
    return this.#spelled(row, column, "a size", (text) => {
      const number = this.#number(text);
      return Number.isNaN(number) ? parseSize(text.replace(",", ".")) : number * unitBytes;
    });
  }

  /** Yes as 1 and no as 0. */
  flag(row: Row, column: number): number {
    if (row.isEmpty(column)) return NaN;
    return this.#spelled(row, column, "true or false", (text) => {
      if (/^(1(\.0)?|t(rue)?|y(es)?)$/i.test(text)) return 1;
      return /^(0(\.0)?|f(alse)?|no?)$/i.test(text) ? 0 : NaN;
    });
  }

  badValue(row: Row, column: number, kind: string): RowError {
    const name = this.#header.names[column];
    return new RowError(BAD_VALUE, `${name} ${quoted(row.text(column))} is not ${kind}`);
  }

  noteZone(tally: Tally, { zone }: ReadOptions): void {
    if (zone !== undefined || !this.dates.sawLocalTime) return;
    tally.note("The dates name no zone, so they are read as UTC. --zone names theirs.");
  }

  /** Digits with perhaps a point, few enough to add up exactly. Otherwise NaN. */
  #plainNumber({ bytes, starts, ends }: Row, column: number): number {
    const start = starts[column];
    const end = ends[column];
    if (start === end || end - start > EXACT_DIGITS) return NaN;
    let value = 0;
    let scale = 0;
    for (let at = start; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 <= 9) {
        value = value * 10 + digit;
        scale *= 10;
      } else if (bytes[at] === POINT && scale === 0 && at > start && !this.#hasDecimalCommas) {
        scale = 1;
      } else {
        return NaN;
      }
    }
    return scale === 0 ? value : value / scale;
  }

  #number(text: string): number {
    const group = GROUPED.exec(text)?.[1];
    const isDecimalMark = group === (this.#hasDecimalCommas ? "," : ".") && !/\D\d+\D/.test(text);
    const bare = group === undefined || isDecimalMark ? text : text.replaceAll(group, "");
    const pointed = bare.replace(",", ".");
    return DECIMAL.test(pointed) ? Number(pointed) : NaN;
  }

  #clockTime(count: number, unitSeconds: number | undefined): number {
    const isInDays = unitSeconds === undefined ? this.#hasSpreadsheetDays : unitSeconds === DAY;
    if (isInDays && count > SPREADSHEET.firstDay && count < SPREADSHEET.lastDay) {
      return this.dates.zone.toUnix(Math.round((count - SPREADSHEET.epochDay) * DAY));
    }
    if (unitSeconds !== undefined) return scaled(count, unitSeconds);
    // Unix time in seconds stays under 1e11 until the year 5138; finer units show by their size.
    if (count < 1e11) return count;
    return count / (count < 1e14 ? 1e3 : count < 1e17 ? 1e6 : 1e9);
  }

  #spelled(row: Row, column: number, kind: string, parse: (text: string) => number): number {
    const text = row.text(column).trim();
    if (text === "" || UNKNOWN.test(text)) return NaN;
    let value = NaN;
    try {
      if (text.length <= LONGEST_VALUE) value = parse(text.replace(/^\u2212/, "-"));
    } catch (error) {
      // Only a question about a date concerns the whole file, and it names the file.
      if (!(error instanceof InputError) || error.message.startsWith(this.#input.name)) throw error;
    }
    if (Math.abs(value) < LARGEST) return value;
    throw this.badValue(row, column, kind);
  }
}

/** Divides by a thousand rather than multiply by its inexact inverse. */
function scaled(count: number, unit: number): number {
  return unit < 1 ? count / Math.round(1 / unit) : count * unit;
}

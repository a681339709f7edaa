import { InputError } from "../../core/errors.ts";
import { HOUR, MINUTE } from "../../core/units.ts";
import type { ReadOptions } from "../options.ts";
import { offsetSeconds, Zone } from "./zone.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const CLOCK =
  /(?:^|[\sT,_-])(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*((?:Z|UTC|GMT)?(?:[+-]\d\d?(?::?\d\d)?)?)(?=\s|$)/i;
const COMPACT = /^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d)(Z?)$/;
const YEAR_LAST = /(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/.-])/g;
const FILLER = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*$|^(at|of|st|nd|rd|th)$/;

const ZERO = 48;
const DASH = 45;
const COLON = 58;

/** The seconds from 1970 to a day, or NaN if there is no such day. */
function dayStart(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year, month - 1, day));
  const isReal = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return isReal && year >= 1900 && year <= 9999 ? date.getTime() / 1000 : NaN;
}

function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : NaN;
}

/** Whether some date in the text shows which of day and month comes first. */
function orderShownBy(text: string): ReadOptions["dateOrder"] {
  for (const [, first, , second] of text.matchAll(YEAR_LAST)) {
    if (Number(first) > 12 && Number(first) <= 31) return "dmy";
    if (Number(second) > 12 && Number(second) <= 31) return "mdy";
  }
  return undefined;
}

/** Reads the dates of one file, however they are spelled, as Unix time. */
export class Dates {
  readonly zone: Zone;
  /** Whether any date named no zone. */
  sawLocalTime: boolean = false;
  readonly #sample: string;
  #order: ReadOptions["dateOrder"];
  #lastDate = NaN;
  #lastDayStart = NaN;

  constructor(options: ReadOptions, sample: string) {
    this.zone = new Zone(options.zone);
    this.#order = options.dateOrder;
    this.#sample = sample;
  }

  /** Reads `2024-03-05T10:20:30`, the common form, with no string made. Otherwise NaN. */
  plain(bytes: Uint8Array, at: number, end: number): number {
    if (end - at !== 19 || bytes[at + 4] !== DASH || bytes[at + 7] !== DASH) return NaN;
    if (bytes[at + 13] !== COLON || bytes[at + 16] !== COLON) return NaN;
    const year = twoDigits(bytes, at) * 100 + twoDigits(bytes, at + 2);
    const month = twoDigits(bytes, at + 5);
    const day = twoDigits(bytes, at + 8);
    const date = (year * 100 + month) * 100 + day;
    if (date !== this.#lastDate) {
      this.#lastDate = date;
      this.#lastDayStart = dayStart(year, month, day);
    }
    const hours = twoDigits(bytes, at + 11);
    const minutes = twoDigits(bytes, at + 14);
    const seconds = twoDigits(bytes, at + 17);
    if (!(hours < 24 && minutes < 60 && seconds < 61 && this.#lastDayStart > -Infinity)) return NaN;
    this.sawLocalTime = true;
    return this.zone.toUnix(this.#lastDayStart + hours * HOUR + minutes * MINUTE + seconds);
  }

  /** Reads any other spelling, or gives NaN. `place` is for the message if it is ambiguous. */
  spelled(given: string, place: () => string): number {
    const text = given.replace(COMPACT, "$1-$2-$3 $4:$5:$6$7");
    const clock = CLOCK.exec(text);
    const [whole, hours = "0", minutes = "0", seconds = "0", fraction, half, zone] = clock ?? [];
    const day = this.#day(whole === undefined ? text : text.replace(whole, " "), place);
    const hour = half ? (Number(hours) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hours);
    if (Number.isNaN(day) || hour > 24 || Number(minutes) > 59 || Number(seconds) > 60) return NaN;
    const wall = day + hour * HOUR + Number(minutes) * MINUTE + Number(seconds);
    this.sawLocalTime ||= !zone;
    const unix = zone ? wall - offsetSeconds(zone) : this.zone.toUnix(wall);
    return fraction ? unix + Number(`0.${fraction.slice(1)}`) : unix;
  }

  #day(text: string, place: () => string): number {
    const words = (text.toLowerCase().match(/\d+|\p{L}+/gu) ?? []).filter((w) => !FILLER.test(w));
    if (words.length !== 3) return NaN;
    const yearOf = (word: string): number =>
      word.length === 2 ? Number(word) + (Number(word) < 70 ? 2000 : 1900) : Number(word);
    const named = words.findIndex((word) => MONTHS.includes(word.slice(0, 3)));
    if (named >= 0) {
      const month = MONTHS.indexOf(words[named].slice(0, 3)) + 1;
      const rest = words.toSpliced(named, 1);
      const [day, year] = rest[0].length === 4 ? rest.reverse() : rest;
      return dayStart(yearOf(year), month, Number(day));
    }
    const [first, second, third] = words.map(Number);
    if (words[0].length === 4) return dayStart(first, second, third);
    const dayFirst = dayStart(yearOf(words[2]), second, first);
    const monthFirst = dayStart(yearOf(words[2]), first, second);
    if (Object.is(dayFirst, monthFirst)) return dayFirst;
    this.#order ??=
      orderShownBy(`${text} ${this.#sample}`) ?? (/\d\.\d/.test(text) ? "dmy" : undefined);
    if (this.#order !== undefined) return this.#order === "dmy" ? dayFirst : monthFirst;
    throw new InputError(
      `${place()}: "${text.trim()}" may have its day or its month first. ` +
        "Add --date-order dmy or --date-order mdy.",
    );
  }
}

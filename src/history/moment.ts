import { InputError } from "../core/errors.ts";
import { parseDuration } from "../core/units.ts";
import type { ReadOptions } from "./options.ts";
import { Dates } from "./table/dates.ts";

/** A typed moment as seconds: a date in the history's zone, a time ago such as `30d`, or seconds. */
export function parseMoment(
  flag: string,
  text: string,
  options: ReadOptions,
  nowSeconds: number = Date.now() / 1000,
): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  const date = new Dates(options, "").spelled(text.slice(0, 100), () => flag);
  if (!Number.isNaN(date)) return date;
  try {
    return Math.floor(nowSeconds - parseDuration(text));
  } catch {
    throw new InputError(`${flag}: "${text}" is not a moment. Write it as 30d or 2024-03-01.`);
  }
}

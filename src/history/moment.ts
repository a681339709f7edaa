import { InputError } from "../core/errors.ts";
import { parseDuration } from "../core/units.ts";
import type { ReadOptions } from "./options.ts";
import { Dates } from "./table/dates.ts";

/**
 * A typed moment as seconds: a date in the history's zone, a time ago such as `30d`, or seconds.
 * A history with no dates has no "ago": there, `14d` is day 14 of its own clock.
 */
export function parseMoment(
  flag: string,
  text: string,
  options: ReadOptions,
  hasDates: boolean = true,
): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  const date = hasDates ? new Dates(options, "").spelled(text.slice(0, 100), () => flag) : NaN;
  if (!Number.isNaN(date)) return date;
  try {
    return hasDates ? Math.floor(Date.now() / 1000 - parseDuration(text)) : parseDuration(text);
  } catch {
    throw new InputError(
      hasDates
        ? `${flag}: "${text}" is not a moment. Write it as 30d or 2024-03-01.`
        : `${flag}: this history has no dates. Write "${text}" as a time, such as 14d.`,
    );
  }
}

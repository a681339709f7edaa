import { InputError } from "../../core/errors.ts";
import { parseMoment } from "../../history/moment.ts";
import type { ReadOptions } from "../../history/options.ts";
import type { Period } from "./over-time.ts";

const FLAG = "--compare";

/** Reads `WHEN`, or `FROM..TO,FROM..TO` where an end that is left out is open. */
export function parsePeriods(
  text: string,
  hasDates: boolean,
  options: ReadOptions,
): [Period, Period] {
  const moment = (part: string, ifAbsent: number): number =>
    part.trim() === "" ? ifAbsent : parseMoment(FLAG, part.trim(), options, hasDates);
  const bounds = (text.includes("..") ? text.split(",") : [`..${text}`, `${text}..`]).map((range) =>
    range.split(".."),
  );
  if (text.trim() === "" || bounds.length !== 2 || bounds.some((ends) => ends.length !== 2)) {
    throw new InputError(`${FLAG}: give one moment, or two periods as FROM..TO,FROM..TO.`);
  }
  const [before, after] = bounds.map(([from, to]) => ({
    from: moment(from, -Infinity),
    to: moment(to, Infinity),
  }));
  if (before.to > after.from) {
    throw new InputError(`${FLAG}: the first period must end before the second begins.`);
  }
  return [before, after];
}

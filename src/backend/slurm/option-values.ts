import { InputError } from "../../core/errors.ts";
import { DAY, HOUR, MINUTE, parseSize } from "../../core/units.ts";

/** Reads `90`, `1:30`, `1:30:00`, `2-12` or `2-12:00:00`, as sbatch does. No limit is 0. */
export function parseLimit(text: string): number {
  if (/^(unlimited|infinite|-1)$/i.test(text)) return 0;
  const match = /^(?:(\d{1,9})-)?(\d{1,9}(?::\d{1,9}){0,2})$/.exec(text);
  if (!match) throw new InputError(`"${text}" is not a time limit. Write it as 90 or 1-12:00:00.`);
  const parts = match[2].split(":").map(Number);
  const units = match[1] !== undefined || parts.length === 3 ? [HOUR, MINUTE, 1] : [MINUTE, 1];
  const seconds = parts.reduce((sum, part, at) => sum + part * units[at], 0);
  return Math.ceil((Number(match[1] ?? 0) * DAY + seconds) / MINUTE) * MINUTE;
}

/** A bare number is megabytes. */
export function parseMemory(text: string): number {
  const bytes = parseSize(/^\d+$/.test(text) ? `${text}M` : text);
  if (Number.isSafeInteger(bytes)) return bytes;
  throw new InputError(`"${text}" is more memory than there is. Write it as 4G or 4096M.`);
}

export interface ArraySpec {
  /** In rising order. */
  readonly indexes: readonly number[];
  /** How many tasks may run at once; 0 for any number. */
  readonly throttle: number;
}

/** Reads `0-15:4,20%2`. `checkCount` may refuse a range before it is spelled out. */
export function parseArray(text: string, checkCount: (count: number) => void): ArraySpec {
  const refuse = (): never => {
    throw new InputError(`"${text}" is not an array. Write it as 0-99, 1,3,5 or 0-99:2%10.`);
  };
  const [, ranges, throttle] = /^\[?([\d,:-]+)\]?(?:%(\d{1,9}))?$/.exec(text) ?? refuse();
  const indexes = new Set<number>();
  for (const range of ranges.split(",")) {
    const [, from, to = from, by = "1"] =
      /^(\d+)(?:-(\d+)(?::(\d{1,9}))?)?$/.exec(range) ?? refuse();
    const [first, last, step] = [from, to, by].map(Number);
    if (last < first || step === 0 || last >= 2 ** 32) refuse();
    checkCount(indexes.size + Math.floor((last - first) / step) + 1);
    for (let index = first; index <= last; index += step) indexes.add(index);
  }
  return {
    indexes: [...indexes].sort((one, other) => one - other),
    throttle: Number(throttle ?? 0),
  };
}

/** Writes 1, 2, 3 and 7 as `1-3,7`. */
export function formatIndexes(indexes: readonly number[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const index of indexes.toSorted((one, other) => one - other)) {
    const range = ranges.at(-1);
    if (range && range[1] + 1 === index) range[1] = index;
    else ranges.push([index, index]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/** The GPUs in `gpu:a100:2,tmp:10G` or in a node's `gpu:4(S:0-1)`. */
export function gpusInGres(text: string): number {
  return text
    .replace(/\([^)]*\)/g, "")
    .split(",")
    .filter((resource) => /^(gres[:/])?gpu(:|$)/.test(resource))
    .reduce((sum, resource) => sum + Number(/:(\d{1,9})$/.exec(resource)?.[1] ?? 1), 0);
}

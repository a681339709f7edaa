import { InputError } from "./errors.ts";

export const KIB: number = 1024;
export const MIB: number = 1024 * KIB;
export const GIB: number = 1024 * MIB;
export const MINUTE: number = 60;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

const SIZE_LETTERS = "BKMGTP";
const SIZE = /^(\d+(?:\.\d*)?|\.\d+)\s*(?:([KMGTP])(?:I?B?)|B)$/i;

/** Reads `4G`, `512 MiB` or `1.5Gi`. K is 1024 however it is spelled, as in Slurm. */
export function parseSize(text: string): number {
  const match = SIZE.exec(text.trim());
  if (!match) throw new InputError(`"${text}" is not a size. Write it as 4G or 4096M.`);
  return Math.round(Number(match[1]) * KIB ** SIZE_LETTERS.indexOf(match[2]?.toUpperCase() ?? "B"));
}

const SECONDS_BY_UNIT: readonly (readonly [RegExp, number])[] = [
  [/^ms$/, 0.001],
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const DURATION_PART = /(\d+(?:\.\d*)?|\.\d+)\s*([a-z]+)\s*/gy;
const CLOCK_DURATION = /^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)$/;

/** Reads `90s`, `1h30m`, `2 days` or `1-12:00:00`. A bare number or `10:00` is ambiguous. */
export function parseDuration(text: string): number {
  const lower = text.trim().toLowerCase();
  const clock = CLOCK_DURATION.exec(lower);
  if (clock) {
    const [days, hours, minutes, seconds] = clock.slice(1).map((part) => Number(part ?? 0));
    return days * DAY + hours * HOUR + minutes * MINUTE + seconds;
  }
  let seconds = 0;
  let readLength = 0;
  for (const [part, amount, unit] of lower.matchAll(DURATION_PART)) {
    seconds += Number(amount) * (SECONDS_BY_UNIT.find(([name]) => name.test(unit))?.[1] ?? NaN);
    readLength += part.length;
  }
  if (readLength === 0 || readLength < lower.length || Number.isNaN(seconds)) {
    throw new InputError(`"${text}" is not a length of time. Write it as 90s, 30m or 1h30m.`);
  }
  return seconds;
}

const shorten = (value: number): string => String(Number(value.toFixed(value < 10 ? 1 : 0)));

/** A size as a user would write it, such as `1.5G`. */
export function formatSize(bytes: number): string {
  if (!Number.isFinite(bytes)) return bytes > 0 ? "unlimited" : "unknown";
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return shorten(bytes / KIB ** power) + SIZE_LETTERS[power];
}

/** A length of time in its two largest units, such as `1h30m`. */
export function formatDuration(seconds: number): string {
  if (!Number.isFinite(seconds)) return seconds > 0 ? "unlimited" : "unknown";
  if (seconds < 0) return `-${formatDuration(-seconds)}`;
  if (seconds > 0 && seconds < 0.95) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 59.5) return `${shorten(seconds)}s`;
  const [large, small, largeUnit, smallUnit] =
    seconds < HOUR - 0.5
      ? [MINUTE, 1, "m", "s"]
      : seconds < DAY - 30
        ? [HOUR, MINUTE, "h", "m"]
        : [DAY, HOUR, "d", "h"];
  const rounded = Math.round(seconds / small) * small;
  const rest = (rounded % large) / small;
  return `${Math.floor(rounded / large)}${largeUnit}${rest > 0 ? rest + smallUnit : ""}`;
}

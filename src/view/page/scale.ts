import { DAY, formatDuration, HOUR, MINUTE } from "../../core/units.ts";
import { formatCompact, formatMoment, formatPercent, formatSecond } from "../numbers.ts";

export interface Axis {
  label?: string;
  /** `date` is Unix time, `duration` is seconds, and `percent` is a share of 1. */
  unit?: "date" | "duration" | "percent";
  /** Values of 0 or less are drawn at the low end. */
  isLog?: boolean;
  /** By default the range of the data. */
  domain?: readonly [number, number];
  ticks?: readonly number[];
  format?: (value: number) => string;
}

export interface Scale {
  label?: string;
  /** Where a value lies, from 0 to 1. */
  share(value: number): number;
  ticks: readonly { share: number; text: string }[];
  /** A value in words, for a tooltip. */
  describe(value: number): string;
}

const MOST_STEPS = 5;
const CLOCK_STEPS: readonly number[] = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
];
const LOG_DURATIONS: readonly number[] = [1, 10, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR].concat(
  [1, 7, 30, 365].map((days) => days * DAY),
);

function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

function stepFor(span: number, unit: Axis["unit"]): number {
  const least = Math.max(span / MOST_STEPS, unit === "date" ? 1 : 0);
  if ((unit !== "date" && unit !== "duration") || least < 1) return roundStep(least);
  return CLOCK_STEPS.find((step) => step >= least) ?? roundStep(least / DAY) * DAY;
}

function multiples(step: number, low: number, high: number): number[] {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

function monthStarts(low: number, high: number): number[] {
  const monthOf = (seconds: number): number => {
    const date = new Date(seconds * 1000);
    return date.getUTCFullYear() * 12 + date.getUTCMonth();
  };
  const least = (monthOf(high) - monthOf(low)) / MOST_STEPS;
  const step = [1, 2, 3, 6].find((months) => months >= least) ?? roundStep(least / 12) * 12;
  return multiples(Math.round(step), monthOf(low) + 1, monthOf(high)).map(
    (month) => Date.UTC(Math.floor(month / 12), month % 12) / 1000,
  );
}

const spansMonths = (span: number): boolean => span > 100 * DAY;

function ticksOf({ unit, isLog }: Axis, low: number, high: number): number[] {
  if (unit === "date" && spansMonths(high - low)) return monthStarts(low, high);
  if (isLog) {
    const [first, last] = [Math.log10(low), Math.log10(high)];
    const powers = multiples(Math.ceil((last - first) / (MOST_STEPS + 1)), first - 1, last);
    const factors = last - first < 2 ? [1, 2, 5] : [1];
    const round = powers.flatMap((power) => factors.map((factor) => factor * 10 ** power));
    const within = (unit === "duration" ? LOG_DURATIONS : round).filter(
      (tick) => tick >= low && tick <= high,
    );
    if (within.length > 1) return within;
  }
  return multiples(stepFor(high - low, unit), low, high);
}

function tickFormat(unit: Axis["unit"], span: number): (value: number) => string {
  if (unit === "percent") return formatPercent;
  if (unit === "duration") return formatDuration;
  if (unit === undefined) return formatCompact;
  const timeOfDay = [11, span > 2.5 * MINUTE ? 16 : 19];
  const [from, to] = spansMonths(span) ? [0, 7] : span > 2.5 * DAY ? [5, 10] : timeOfDay;
  return (seconds) => formatSecond(seconds).slice(from, to);
}

function extent(values: readonly number[], isLog: boolean): [number, number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value) || (isLog && value <= 0)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (low > high) return isLog ? [1, 10] : [0, 1];
  return [low, high];
}

/** A scale over `values`. One for amounts starts at 0 and ends at a round number. */
export function scaleOf(axis: Axis, values: readonly number[], isAmount: boolean = false): Scale {
  const isLog = axis.isLog ?? false;
  const isRounded = isAmount && !isLog && !axis.domain;
  let [low, high] = extent(axis.domain ?? (isRounded ? [...values, 0] : values), isLog);
  if (high === low) high = isLog ? low * 10 : low + Math.max(1, Math.abs(low) / 1e9);
  if (isRounded) {
    const step = stepFor(high - low, axis.unit);
    [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
  }
  const warp = isLog ? Math.log : (value: number): number => value;
  const share = (value: number): number =>
    (warp(Math.min(high, Math.max(low, value))) - warp(low)) / (warp(high) - warp(low));
  const format = axis.format ?? tickFormat(axis.unit, high - low);
  return {
    label: axis.label,
    share,
    ticks: (axis.ticks ?? ticksOf(axis, low, high)).map((tick) => ({
      share: share(tick),
      text: format(tick),
    })),
    describe: axis.format ?? (axis.unit === "date" ? formatMoment : format),
  };
}

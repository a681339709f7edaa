import { formatCount } from "./terminal.ts";

const UNKNOWN = "–";

/** A measure to about three digits, whole from 100 up: `0.0312`, `12.5`, `48,210`. */
export function formatNumber(value: number | null | undefined): string {
  if (value === null || value === undefined || !Number.isFinite(value)) return UNKNOWN;
  return Math.abs(value) >= 100 ? formatCount(value) : String(Number(value.toPrecision(3)));
}

/** The same where room is short: `48.2k`, `1.3M`. */
export function formatCompact(value: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.abs(value) * 1.0005) / 3));
  return power >= 1 ? formatNumber(value / 1000 ** power) + " kMBT"[power] : formatNumber(value);
}

/** A share of 1 as `4.1%`. It never rounds to all or nothing. */
export function formatPercent(share: number | null | undefined): string {
  if (share === null || share === undefined || !Number.isFinite(share)) return UNKNOWN;
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share < 1 && share > 0.999) return ">99.9%";
  const digits = Math.abs(share) < 0.0995 || (share > 0.99 && share < 1) ? 1 : 0;
  return `${Number((share * 100).toFixed(digits))}%`;
}

/** Unix time as `2024-03-01 14:30:07`, in UTC. */
export function formatSecond(seconds: number): string {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? UNKNOWN : date.toISOString().slice(0, 19).replace("T", " ");
}

/** The same to the minute. */
export const formatMoment = (seconds: number): string => formatSecond(seconds).slice(0, 16);

/** Shifts Unix time so that the two above give the reader's own time of day. */
export const inLocalZone = (seconds: number): number =>
  seconds - new Date(seconds * 1000).getTimezoneOffset() * 60;

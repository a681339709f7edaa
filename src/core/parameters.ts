import { InputError } from "./errors.ts";
import type { PolicyContext } from "./policies.ts";
import { parseDuration } from "./units.ts";

/** The number that `--set name=…` gave, or `fallback`. */
export function numberParameter(
  { parameters }: PolicyContext,
  name: string,
  fallback: number,
  [least, most]: readonly [number, number] = [0, Infinity],
): number {
  const text = parameters[name];
  if (text === undefined) return fallback;
  const value = text.trim() === "" ? NaN : Number(text);
  if (Number.isFinite(value) && value >= least && value <= most) return value;
  const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
  throw new InputError(`--set ${name}=${text}: give a number, ${range}.`);
}

/** The seconds that `--set name=30m` gave, or `fallbackSeconds`. */
export function durationParameter(
  { parameters }: PolicyContext,
  name: string,
  fallbackSeconds: number,
): number {
  const text = parameters[name];
  try {
    return text === undefined ? fallbackSeconds : parseDuration(text);
  } catch (error) {
    throw new InputError(`--set ${name}: ${(error as Error).message}`);
  }
}

import { InputError } from "../core/errors.ts";
import { MIB } from "../core/units.ts";

const MOST_ATTEMPTS = 50_000_000;
export const MOST_COLUMNS: number = 4096;
export const MOST_FILES: number = 100_000;
/** The longest row of a table, or the longest job or pod in JSON. */
export const LONGEST_ROW_BYTES: number = 64 * MIB;
/** The distinct texts of one column, together. */
export const MOST_LABEL_BYTES: number = 2000 * MIB;

export function checkAttemptCount(count: number): void {
  if (count <= MOST_ATTEMPTS) return;
  const most = MOST_ATTEMPTS.toLocaleString("en");
  throw new InputError(`The history has over ${most} attempts. Read a shorter period.`);
}

import { InputError } from "../core/errors.ts";
import { MIB } from "../core/units.ts";

const MAX_JOBS = 1_000_000;
export const MAX_FILE_BYTES: number = 128 * MIB;
/** Linux refuses to start a program with an argument or a variable above 128 KiB. */
const MAX_TEXT_BYTES = 120_000;

export function checkJobCount(count: number, place: string): void {
  if (count <= MAX_JOBS) return;
  const most = MAX_JOBS.toLocaleString("en-US");
  throw new InputError(
    `${place}: this makes more than ${most} jobs. Split the batch, or give each job more work.`,
  );
}

/** Why a command or a variable's value could not be handed to a program, if it could not. */
export function textFault(text: string): string | undefined {
  if (text.includes("\0")) return "holds a NUL character, which no program can take. Remove it.";
  if (text.length * 3 > MAX_TEXT_BYTES && Buffer.byteLength(text) > MAX_TEXT_BYTES) {
    return `is longer than ${MAX_TEXT_BYTES.toLocaleString("en-US")} bytes. Put it in a file.`;
  }
  return undefined;
}

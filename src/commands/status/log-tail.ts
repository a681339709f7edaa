import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";

const BYTES_A_LINE = 400;

/** The last lines of a log, as a terminal would have left them. An absent log has none. */
export function logTail(path: string, lineCount: number): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, lineCount * BYTES_A_LINE));
    readSync(file, bytes, 0, bytes.length, size - bytes.length);
    const lines = stripVTControlCharacters(bytes.toString()).split("\n");
    // A progress bar writes over its line, so only what follows the last return is kept.
    const shown = lines.map((line) => line.trimEnd().split("\r").at(-1) ?? "");
    return shown.filter((line) => line !== "").slice(-lineCount);
  } finally {
    closeSync(file);
  }
}

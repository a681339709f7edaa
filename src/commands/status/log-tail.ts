import { stripVTControlCharacters } from "node:util";
import { readLogTail } from "../../backend/error-text.ts";

const BYTES_A_LINE = 400;

/** The last lines of a log, as a terminal would have left them. An absent log has none. */
export function logTail(path: string, lineCount: number): string[] {
  const lines = stripVTControlCharacters(readLogTail(path, lineCount * BYTES_A_LINE)).split("\n");
  // A progress bar writes over its line, so only what follows the last return is kept.
  const shown = lines.map((line) => line.trimEnd().split("\r").at(-1) ?? "");
  return shown.filter((line) => line !== "").slice(-lineCount);
}

import { closeSync, openSync, readSync } from "node:fs";

const buffer = Buffer.allocUnsafe(64 * 1024);

/** A file of /proc or /sys, which may vanish or be closed to us at any moment: then it is empty. */
export function readSystemFile(path: string): string {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    let text = "";
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      text += buffer.toString("latin1", 0, length);
    }
    return text;
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The number on the line that starts with `name`, in a file of such lines, or NaN. */
export function numberAfter(name: string, text: string): number {
  const at = `\n${text}`.indexOf(`\n${name}`);
  return at < 0 ? NaN : Number.parseInt(text.slice(at + name.length), 10);
}

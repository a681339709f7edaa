import { createReadStream } from "node:fs";
import { InputError } from "../core/errors.ts";
import { formatSize } from "../core/units.ts";
import { MAX_FILE_BYTES } from "./limits.ts";

export const STANDARD_INPUT: string = "standard input";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. Check its name and folder.",
  EISDIR: "this is a folder. Name a file in it.",
  EACCES: "you may not read this file. Check its permissions.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "this is not UTF-8 text. Save it as UTF-8.",
};

/** The text of a file, or of standard input for `-`. Messages call it `name`. */
export async function readText(path: string, name: string = path): Promise<string> {
  try {
    const chunks: Buffer[] = [];
    let sizeBytes = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      sizeBytes += chunk.length;
      if (sizeBytes > MAX_FILE_BYTES) {
        throw new Error(`this is larger than ${formatSize(MAX_FILE_BYTES)}. Split it.`);
      }
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new InputError(`${name}: ${CAUSES[code] ?? message}`);
  }
}

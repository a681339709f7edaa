import { InputError } from "../../core/errors.ts";
import { type Input, LINE_FEED } from "../input/input.ts";
import { BROKEN_ROW, RowError, type Tally } from "../reading.ts";

const QUOTE = 34;
const BACKSLASH = 92;
const OPEN_BRACE = 123;
const CLOSE_BRACE = 125;
const OPEN_BRACKET = 91;
const CLOSE_BRACKET = 93;

/** The names under which a document holds its list of records. */
const LIST_KEY = /"(jobs|items|attempts|data|rows|records)"\s*:\s*\[$/;
const LONGEST_KEY_BYTES = 48;
const STRING_OR_LONG_INTEGER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.eE+-])\d{16,}(?![\d.eE])/g;

export type JsonObject = { readonly [key: string]: unknown };

export const looksLikeJson = (head: string): boolean => /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head);

function parseRecord(text: string): JsonObject {
  try {
    // An id of 16 digits or more would lose its last ones as a number.
    return JSON.parse(
      /[\s:]\d{16}/.test(text)
        ? text.replace(STRING_OR_LONG_INTEGER, (found) => (found[0] === '"' ? found : `"${found}"`))
        : text,
    );
  } catch (error) {
    throw new RowError(BROKEN_ROW, `this is not JSON (${(error as Error).message.slice(0, 80)})`);
  }
}

/** Finds the records of a JSON text of any size, without holding more than one of them. */
class RecordFinder {
  line = 1;
  /** The depth at which the next block begins. */
  depth = 0;
  /** The depth at which an object is a record: 0 in JSON lines, 1 in a list, 2 in a document. */
  #recordDepth = 0;
  readonly #onRecord: (text: string, line: number) => void;

  constructor(onRecord: (text: string, line: number) => void) {
    this.#onRecord = onRecord;
  }

  consume(bytes: Buffer): number {
    let { depth, line } = this;
    let recordStart = -1;
    let usedBytes = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        at = endOfString(bytes, at);
        if (bytes[at] !== LINE_FEED) continue;
        // No string spans lines, so this record is cut short. In JSON lines the next is sound.
        line++;
        if (this.#recordDepth > 0 || recordStart < 0) continue;
        depth = 0;
      } else if (byte === OPEN_BRACE) {
        if (depth++ !== this.#recordDepth) continue;
        [recordStart, usedBytes, this.line, this.depth] = [at, at, line, depth - 1];
        continue;
      } else if (byte === OPEN_BRACKET) {
        const isList =
          depth === 0 || (depth === 1 && this.#recordDepth < 1 && isListKey(bytes, at));
        depth++;
        if (!isList) continue;
        this.#recordDepth = depth;
        recordStart = -1;
      } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        depth = Math.max(0, depth - 1);
        if (depth < this.#recordDepth) this.#recordDepth = -1;
        if (depth === 0) this.#recordDepth = 0;
        if (depth > this.#recordDepth && recordStart >= 0) continue;
      } else {
        if (byte === LINE_FEED) line++;
        continue;
      }
      if (recordStart >= 0) this.#onRecord(bytes.toString("utf8", recordStart, at + 1), this.line);
      [recordStart, usedBytes, this.line, this.depth] = [-1, at + 1, line, depth];
    }
    return usedBytes;
  }
}

function endOfString(bytes: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < bytes.length && bytes[at] !== QUOTE && bytes[at] !== LINE_FEED) {
    at += bytes[at] === BACKSLASH ? 2 : 1;
  }
  return at;
}

function isListKey(bytes: Buffer, bracket: number): boolean {
  return LIST_KEY.test(
    bytes.toString("latin1", Math.max(0, bracket - LONGEST_KEY_BYTES), bracket + 1),
  );
}

/** Passes each record to `handle`: of JSON lines, of a list, or of the list in a document. */
export async function scanJson(
  input: Input,
  tally: Tally,
  handle: (record: JsonObject, line: number) => void,
): Promise<void> {
  const finder = new RecordFinder((text, line) => {
    tally.rows++;
    try {
      handle(parseRecord(text), line);
    } catch (error) {
      tally.damaged(`${input.name}:${line}`, error);
    }
  });
  await input.scan((block, isLast) => {
    const usedBytes = finder.consume(block);
    if (isLast && (finder.depth > 0 || block.includes(OPEN_BRACE, usedBytes))) {
      throw new InputError(
        `${input.name}:${finder.line}: the JSON is cut off or damaged: what opens from here on ` +
          "is never closed. Copy or make the file again.",
      );
    }
    return usedBytes;
  });
}

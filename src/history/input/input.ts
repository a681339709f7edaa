import { InputError } from "../../core/errors.ts";
import { formatSize } from "../../core/units.ts";
import { LONGEST_ROW_BYTES } from "../limits.ts";
import type { Chunks } from "./chunks.ts";

export const LINE_FEED: number = 10;
export const RETURN: number = 13;
const BYTE_ORDER_MARK = Buffer.from("\ufeff");

/** One file's text, as bytes that stream past once. */
export class Input {
  readonly name: string;
  /** The start of the text, to tell its format by. */
  readonly head: string;
  /** Whether the text was made from typed data, so that no spreadsheet can have touched it. */
  readonly isExact: boolean;
  /** Known with the last block: the text stops with no line end, as a cut-off file does. */
  endsMidLine: boolean = false;
  onProgress?: (readBytes: number) => void;
  readonly #chunks: Chunks;
  readonly #markBytes: number;
  readonly #endsLinesWithReturn: boolean;

  constructor(name: string, head: Buffer, chunks: Chunks, isExact: boolean = false) {
    this.name = name;
    this.isExact = isExact;
    this.#chunks = chunks;
    this.#markBytes = head.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
    const text = head.toString("utf8", this.#markBytes);
    this.#endsLinesWithReturn = text.includes("\r") && !text.trimEnd().includes("\n");
    this.head = this.#endsLinesWithReturn ? text.replaceAll("\r", "\n") : text;
  }

  /**
   * Passes the text to `consume` in blocks. It returns how many bytes it used, and the rest comes
   * again at the front of the next block. The last block ends in a line feed.
   */
  async scan(consume: (block: Buffer, isLast: boolean) => number): Promise<void> {
    let waiting: Buffer[] = [];
    let waitingBytes = 0;
    let unusedBytes = 0;
    let readBytes = 0;
    for await (const whole of this.#chunks) {
      const chunk = readBytes === 0 ? whole.subarray(this.#markBytes) : whole;
      if (this.#endsLinesWithReturn) replaceReturns(chunk);
      readBytes += whole.length;
      waitingBytes += chunk.length;
      waiting.push(chunk);
      // A row of many chunks is tried again only as it doubles, which keeps the work linear.
      if (waitingBytes < 2 * unusedBytes) continue;
      const block = waiting.length === 1 ? chunk : Buffer.concat(waiting);
      const unused = block.subarray(consume(block, false));
      waiting = unused.length > 0 ? [unused] : [];
      waitingBytes = unusedBytes = unused.length;
      if (unusedBytes > LONGEST_ROW_BYTES) throw this.#tooLong(readBytes - unusedBytes);
      this.onProgress?.(readBytes);
    }
    this.endsMidLine = waitingBytes > 0 && waiting.at(-1)?.at(-1) !== LINE_FEED;
    consume(Buffer.concat(this.endsMidLine ? [...waiting, Buffer.of(LINE_FEED)] : waiting), true);
  }

  /** Lets go of a file that will not be read. */
  async close(): Promise<void> {
    for await (const _ of this.#chunks) break;
  }

  #tooLong(offset: number): InputError {
    return new InputError(
      `${this.name}: the row at byte ${offset} is longer than ${formatSize(LONGEST_ROW_BYTES)}. ` +
        "Look there for a quote that is never closed.",
    );
  }
}

function replaceReturns(chunk: Buffer): void {
  for (let at = chunk.indexOf(RETURN); at >= 0; at = chunk.indexOf(RETURN, at)) {
    chunk[at] = LINE_FEED;
  }
}

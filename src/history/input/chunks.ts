import { createReadStream } from "node:fs";
import { MIB } from "../../core/units.ts";

export type Chunks = AsyncIterable<Buffer>;

export const CHUNK_BYTES: number = MIB;
const HEAD_BYTES = MIB / 4;

/** The stream reads the next chunk while this one is parsed. */
export const readChunks = (path: string): Chunks =>
  createReadStream(path, { highWaterMark: CHUNK_BYTES });

/** The first bytes of a stream, and the whole stream again. */
export async function peek(chunks: Chunks): Promise<{ head: Buffer; chunks: Chunks }> {
  const rest = chunks[Symbol.asyncIterator]();
  const first: Buffer[] = [];
  for (let length = 0; length < HEAD_BYTES; ) {
    const next = await rest.next();
    if (next.done) break;
    first.push(next.value);
    length += next.value.length;
  }
  const head = first.length === 1 ? first[0] : Buffer.concat(first);
  async function* whole(): Chunks {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { head: head.subarray(0, HEAD_BYTES), chunks: whole() };
}

import { open } from "node:fs/promises";
import { MIB } from "../../core/units.ts";

export type Chunks = AsyncIterable<Buffer>;

export const CHUNK_BYTES: number = MIB;
const HEAD_BYTES = MIB / 4;

export async function* readChunks(path: string): Chunks {
  const file = await open(path);
  try {
    for (;;) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(CHUNK_BYTES));
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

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

import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError } from "../../core/errors.ts";
import { CHUNK_BYTES, type Chunks, peek, readChunks } from "./chunks.ts";
import { Input } from "./input.ts";

export const STANDARD_INPUT: string = "-";
const MOST_LAYERS = 3;

/** A file that holds no history. In a folder it is passed over, with a note. */
export class UnknownFileError extends InputError {}

type Unpack = (chunks: Chunks) => Chunks | Promise<Chunks>;

const gunzip: Unpack = (chunks) =>
  pipeline(Readable.from(chunks), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
const parquet: Unpack = async (chunks) => (await import("./duckdb.ts")).parquetAsCsv(chunks);
const zstd: Unpack = async (chunks) => (await import("./duckdb.ts")).unzstd(chunks);
const through =
  (program: string): Unpack =>
  async (chunks) =>
    (await import("./unpack.ts")).unpackWith(program, chunks);

/** What a file may be packed in, by its first bytes. */
const PACKINGS: readonly (readonly [signature: RegExp, name: string, unpack: Unpack])[] = [
  [/^1f8b/, "gzip", gunzip],
  [/^(28b52ffd|5.2a4d18)/, "zstd", zstd],
  [/^fd377a585a00/, "xz", through("xz")],
  [/^425a683.(3141|1772)/, "bzip2", through("bzip2")],
  [/^5041523115/, "Parquet", parquet],
];

const UNREADABLE: readonly (readonly [signature: RegExp, advice: string])[] = [
  [/^(504b0304|d0cf11e0)/, "a workbook or a zip archive. Save it as CSV, or unpack it"],
  [/^(fffe|feff)/, "UTF-16 text. Save it as UTF-8"],
];

async function* unpacked(name: string, packing: string, unpack: Unpack, packed: Chunks): Chunks {
  try {
    yield* await unpack(packed);
  } catch (error) {
    if (error instanceof InputError || (error instanceof Error && "syscall" in error)) throw error;
    const cause = (error as Error).message.split("\n")[0];
    throw new InputError(
      `${name}: this ${packing} file is damaged or cut off (${cause}). Copy or make it again.`,
    );
  }
}

/** Opens a stream of bytes as text, unpacking it first if its content says that it is packed. */
export async function openChunks(name: string, raw: Chunks): Promise<Input> {
  let { head, chunks } = await peek(raw);
  let isExact = false;
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const signature = head.toString("hex", 0, 8);
    const packing = PACKINGS.find(([pattern]) => pattern.test(signature));
    if (!packing) break;
    isExact = packing[2] === parquet;
    ({ head, chunks } = await peek(unpacked(name, packing[1], packing[2], chunks)));
  }
  const input = new Input(name, head, chunks, isExact);
  const advice = UNREADABLE.find(([pattern]) => pattern.test(head.toString("hex", 0, 8)))?.[1];
  if (advice === undefined) return input;
  await input.close();
  throw new UnknownFileError(`${name}: this is ${advice}.`);
}

export function openInput(path: string): Promise<Input> {
  return path === STANDARD_INPUT
    ? openChunks("standard input", process.stdin)
    : openChunks(path, readChunks(path));
}

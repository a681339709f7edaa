import { createHash } from "node:crypto";
import { readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { MIB } from "../../core/units.ts";

const MOST_BYTES = 16 * MIB;

/** A kind of file that training writes: JSON, with a version and a checksum. */
export interface StoredKind<Contents> {
  /** What a user calls it, such as `agent`. */
  readonly noun: string;
  readonly version: number;
  readonly contents: z.ZodType<Contents>;
  /** What to do about one that cannot be used. */
  readonly cure: string;
}

/** Finite 32-bit floats, little-endian, in base 64. */
export const floats: z.ZodType<Float32Array, string> = z.codec(
  z.base64(),
  z.custom<Float32Array>(
    (values) => (values as Float32Array).every(Number.isFinite),
    "not numbers",
  ),
  {
    decode(text): Float32Array {
      const bytes = new Uint8Array(Buffer.from(text, "base64"));
      return new Float32Array(bytes.buffer, 0, bytes.length >> 2);
    },
    encode: (values) => Buffer.from(values.slice().buffer).toString("base64"),
  },
);

const ENVELOPE = z.object({
  format: z.string(),
  version: z.number(),
  checksum: z.unknown().optional(),
  contents: z.unknown().optional(),
});

/** It does not depend on spacing or on the order of keys, which a formatter may change. */
function checksumOf(contents: unknown): string {
  const text = JSON.stringify(contents ?? null, (_, value) =>
    value instanceof Object && !Array.isArray(value) ? Object.entries(value).sort(byKey) : value,
  );
  return createHash("sha256").update(text).digest("hex");
}

const byKey = ([one]: [string, unknown], [other]: [string, unknown]): number =>
  one < other ? -1 : 1;

const formatOf = ({ noun }: { noun: string }): string => `forestall-${noun}`;

/** The file appears whole or not at all, so an interrupted save loses nothing. */
export async function store<Contents>(
  kind: StoredKind<Contents>,
  path: string,
  given: Contents,
): Promise<void> {
  const contents = z.encode(kind.contents, given);
  const file = {
    format: formatOf(kind),
    version: kind.version,
    checksum: checksumOf(contents),
    contents,
  };
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeFile(partial, `${JSON.stringify(file, null, 2)}\n`, { flush: true });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

/** The file's envelope, or nothing if it is not one of ours. */
async function envelopeAt(path: string): Promise<z.infer<typeof ENVELOPE> | undefined> {
  const about = await stat(path);
  if (!about.isFile() || about.size > MOST_BYTES) return undefined;
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return ENVELOPE.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export async function isStored({ noun }: { noun: string }, path: string): Promise<boolean> {
  return (await envelopeAt(path))?.format === formatOf({ noun });
}

export async function restore<Contents>(
  kind: StoredKind<Contents>,
  path: string,
): Promise<Contents> {
  const refuse = (fault: string): InputError => new InputError(`${path}: ${fault}. ${kind.cure}`);
  const envelope = await envelopeAt(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? refuse(`there is no such ${kind.noun} file`) : error;
  });
  if (envelope?.format !== formatOf(kind))
    throw refuse(`this is no ${kind.noun} file, or only part of one`);
  if (envelope.version !== kind.version) {
    throw refuse(
      `this ${kind.noun} is of version ${envelope.version}, and this Forestall reads version ${kind.version}`,
    );
  }
  const parsed = kind.contents.safeParse(envelope.contents);
  if (!parsed.success) {
    const [{ path: place, message }] = parsed.error.issues;
    throw refuse(`this ${kind.noun} is damaged at ${place.join(".") || "contents"} (${message})`);
  }
  if (envelope.checksum !== checksumOf(envelope.contents)) {
    throw refuse(`this ${kind.noun} was changed after it was written`);
  }
  return parsed.data;
}

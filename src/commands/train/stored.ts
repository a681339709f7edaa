import { createHash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import { formatSize, MIB } from "../../core/units.ts";
import { writeWholeFile } from "../../history/whole-file.ts";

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
  await writeWholeFile(path, `${JSON.stringify(file, null, 2)}\n`);
}

/** The file's envelope, or why it has none. */
async function envelopeAt(path: string): Promise<z.infer<typeof ENVELOPE> | string> {
  const about = await stat(path);
  if (!about.isFile()) return "it is not a plain file";
  if (about.size > MOST_BYTES) return `it is larger than ${formatSize(MOST_BYTES)}`;
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return ENVELOPE.safeParse(JSON.parse(text)).data ?? "it lacks a format or a version number";
  } catch {
    return "it is not valid JSON";
  }
}

export async function isStored(kind: { noun: string }, path: string): Promise<boolean> {
  const envelope = await envelopeAt(path);
  return typeof envelope !== "string" && envelope.format === formatOf(kind);
}

export async function restore<Contents>(
  kind: StoredKind<Contents>,
  path: string,
): Promise<Contents> {
  const refuse = (fault: string): InputError => new InputError(`${path}: ${fault}. ${kind.cure}`);
  const envelope = await envelopeAt(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? refuse(`there is no such ${kind.noun} file`) : error;
  });
  if (typeof envelope === "string") {
    throw refuse(`this is no ${kind.noun} file, or only part of one: ${envelope}`);
  }
  if (envelope.format !== formatOf(kind)) {
    throw refuse(`this is no ${kind.noun} file: its format is "${envelope.format}"`);
  }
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

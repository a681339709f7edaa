import { spawn } from "node:child_process";
import { once } from "node:events";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { InputError } from "../../core/errors.ts";
import type { Chunks } from "./chunks.ts";

/** Unpacks through a program of the system's, such as xz, that has no library here. */
export async function* unpackWith(program: string, packed: Chunks): Chunks {
  const child = spawn(program, ["-dc"]);
  await once(child, "spawn").catch(() => {
    throw new InputError(`This file needs ${program}. Install it, or pack the file with gzip.`);
  });
  try {
    const [closed, complaint] = [once(child, "close"), text(child.stderr)];
    pipeline(packed, child.stdin, () => {});
    yield* child.stdout;
    const [status] = await closed;
    if (status !== 0) throw new Error((await complaint).trim());
  } finally {
    child.kill();
  }
}

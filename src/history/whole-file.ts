import { rename, rm, writeFile } from "node:fs/promises";
import type { Chunks } from "./input/chunks.ts";

/** The file appears whole or not at all, so an interrupted save leaves the former one. */
export async function writeWholeFile(path: string, contents: string | Chunks): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeFile(partial, contents, { flush: true });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

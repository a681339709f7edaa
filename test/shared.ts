import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SHARED =
  process.env.FORESTALL_SHARED ?? fileURLToPath(new URL("../../shared", import.meta.url));

/** A public trace or reference schedule. They are other people's work, so they live outside. */
export function sharedPath(path: string): string {
  const found = join(SHARED, path);
  if (!existsSync(found)) {
    throw new Error(`${found} is missing. Set FORESTALL_SHARED to the folder with traces/.`);
  }
  return found;
}

import { mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export function isStale(built, sources) {
  const builtAt = statSync(built, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return sources.some((source) => statSync(source).mtimeMs >= builtAt);
}

/** Replaces the file in one step, since a running command may be loading it. */
export function writeBuilt(path, content) {
  const draft = `${path}.${process.pid}`;
  const isProgram = typeof content === "string" && content.startsWith("#!");
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content, { mode: isProgram ? 0o755 : 0o644 });
  renameSync(draft, path);
}

import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import build from "../scripts/build.mjs";
import { ROOT } from "../scripts/built-files.mjs";
import { ORDINARY_USER } from "./users.ts";

/**
 * Builds the command that the tests start. Root also starts it as an ordinary user, so a checkout
 * that only root can enter is copied to where anyone can.
 */
export default async function setUp() {
  await build();
  if (spawnSync("test", ["-r", join(ROOT, "package.json")], ORDINARY_USER).status === 0) return;

  const copy = mkdtempSync(join(tmpdir(), "forestall-built-"));
  chmodSync(copy, 0o755);
  for (const part of ["package.json", "dist", "node_modules"]) {
    cpSync(join(ROOT, part), join(copy, part), { recursive: true, verbatimSymlinks: true });
  }
  process.env.FORESTALL_BUILT = copy;
  return () => rmSync(copy, { recursive: true });
}

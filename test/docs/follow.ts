import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { BUILT, MAIN, scratchFolder, until } from "../cli.ts";
import { type Block, CHECKOUT, isRun, type Page } from "./pages.ts";

export interface Surroundings {
  /** Runs the blocks that need this suite, and not the plain ones. */
  suite?: string;
  /** An empty folder to work in. */
  folder?: string;
  env?: Record<string, string | undefined>;
  uid?: number;
  gid?: number;
}

const STAYS_UP_MS = 3000;

/** Does what a page says from top to bottom, in a folder with the examples and the package. */
export async function followPage({ blocks }: Page, surroundings: Surroundings = {}) {
  const { suite, folder = scratchFolder(), uid, gid } = surroundings;
  const bin = join(folder, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(MAIN, join(bin, "forestall"));
  symlinkSync(BUILT, join(folder, "node_modules/forestall"));
  cpSync(join(CHECKOUT, "examples"), join(folder, "examples"), {
    recursive: true,
    filter: (path) => !path.endsWith("/out"),
  });
  const given = { ...process.env, NO_COLOR: "1", ...surroundings.env } as NodeJS.ProcessEnv;
  const env = { ...given, PATH: [bin, dirname(process.execPath), given.PATH].join(":") };

  for (const block of blocks) {
    if (block.marks.file !== undefined) {
      const path = join(folder, block.marks.file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, block.text, { mode: 0o755 });
    } else if (isRun(block) && block.marks.needs === suite) {
      if (uid !== undefined) execFileSync("chown", ["-hR", `${uid}:${gid}`, folder]);
      await runBlock(block, { cwd: folder, env, uid, gid });
    }
  }
}

export async function runBlock(
  { place, language, marks, text }: Block,
  options: { cwd: string; env: NodeJS.ProcessEnv; uid?: number; gid?: number },
) {
  const program = join(options.cwd, "example.mts");
  if (language === "ts") writeFileSync(program, text);
  const [file, ...args] =
    language === "ts"
      ? [process.execPath, join(BUILT, "node_modules/tsx/dist/cli.mjs"), program]
      : ["bash", "-e", "-o", "pipefail", "-c", text];
  const child = spawn(file, args, {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (bytes) => (output += bytes));

  if (marks.serves === undefined) {
    const [status] = await closed;
    expect(status, `${place}\n${text}\n${output}`).toBe(Number(marks.exit ?? 0));
    return;
  }
  await until(`${place} has spoken`, () => output !== "" || child.exitCode !== null);
  await sleep(STAYS_UP_MS);
  expect(child.exitCode, `${place} has ended\n${text}\n${output}`).toBe(null);
  process.kill(-(child.pid as number), "SIGINT");
  await closed;
}

import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** The built package, in a folder that any user can read. */
export const BUILT = process.env.FORESTALL_BUILT ?? fileURLToPath(new URL("..", import.meta.url));
export const MAIN = join(BUILT, "dist/cli/main.js");

export interface CallOptions {
  cwd?: string;
  input?: string;
  env?: Record<string, string | undefined>;
  uid?: number;
  gid?: number;
  detached?: boolean;
}

export interface Ending {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the built command. `soFar` fills as it runs. */
export function startForestall(args: string[], { input, env, ...options }: CallOptions = {}) {
  const child: ChildProcess = spawn(process.execPath, [MAIN, ...args], {
    ...options,
    env: { ...process.env, NO_COLOR: "1", ...env },
  });
  const soFar: Ending = { status: null, stdout: "", stderr: "" };
  child.stdout?.setEncoding("utf8").on("data", (text) => (soFar.stdout += text));
  child.stderr?.setEncoding("utf8").on("data", (text) => (soFar.stderr += text));
  child.stdin?.on("error", () => {}).end(input);
  const ended = new Promise<Ending>((resolve) =>
    child.on("close", (status) => resolve({ ...soFar, status })),
  );
  return { child, soFar, ended };
}

export function forestall(args: string[], options: CallOptions = {}): Promise<Ending> {
  return startForestall(args, options).ended;
}

/** A new folder, removed when the current test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "forestall-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

export async function until(what: string, isSo: () => unknown, seconds = 90): Promise<void> {
  const deadline = performance.now() + seconds * 1000;
  while (!(await isSo())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(50);
  }
}

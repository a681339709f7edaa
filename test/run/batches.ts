import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { BatchStatus } from "../../src/commands/status/index.ts";
import { type CallOptions, forestall, scratchFolder, startForestall, until } from "../cli.ts";

/** A folder with a jobs file in it, and the commands that a user would type there. */
export function batchIn(files: Record<string, string>, options: CallOptions = {}) {
  const folder = scratchFolder();
  const path = (name: string) => join(folder, name);
  const write = (name: string, text = "") => writeFileSync(path(name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  const [jobs] = Object.keys(files);
  const call = (...args: string[]) => forestall(args, { cwd: folder, ...options });
  const lines = (name: string) =>
    existsSync(path(name)) ? readFileSync(path(name), "utf8").split("\n").filter(Boolean) : [];

  return {
    folder,
    path,
    write,
    lines,
    call,
    status: async (): Promise<BatchStatus> => JSON.parse((await call("status", "--json")).stdout),
    async run(...flags: string[]) {
      const ending = await call("run", jobs, "--cpus", "4", "--json", ...flags);
      if (ending.stdout === "") throw new Error(`The run printed no result: ${ending.stderr}`);
      return { ...(JSON.parse(ending.stdout) as BatchStatus), exitStatus: ending.status };
    },
    /** Starts a run in a process group of its own, as a shell would. */
    start(...flags: string[]) {
      const args = ["run", jobs, "--cpus", "4", ...flags];
      const started = startForestall(args, { cwd: folder, detached: true, ...options });
      onTestFinished(async () => {
        started.child.kill("SIGINT");
        await started.ended;
      });
      return started;
    },
    untilLines: (name: string, count: number) =>
      until(`${name} has ${count} lines`, () => lines(name).length >= count),
    /** Every file under the state folder, as text. */
    stateText: () =>
      readdirSync(path(".forestall"), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
        .join("\n"),
  };
}

/** Shell text that waits for the test to make a file. */
export const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;

export function statesOf({ jobs }: BatchStatus): Record<string, string> {
  return Object.fromEntries(jobs.map(({ job, state }) => [job, state]));
}

/** Whether a process still runs. One that only waits to be reaped does not. */
export function isRunning(pid: string | number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { jobVariables, outputsAsideScript, shellQuote, shellWords } from "../job-shell.ts";
import type { Cgroup } from "./cgroups.ts";
import type { Start } from "./messages.ts";

/** Copied once: `process.env` is slow to read. It reaches jobs by inheritance alone. */
const CALLERS_VARIABLES = { ...process.env };

/** Found once, and on the caller's PATH, since a job may set a PATH of its own. */
const BASH = (process.env.PATH ?? "/bin:/usr/bin")
  .split(delimiter)
  .map((folder) => join(folder, "bash"))
  .find((path) => isAbsolute(path) && existsSync(path));

/** Starts an attempt's command in a session of its own, with its output in the open `log`. */
export function spawnJob({ launch, gpus }: Start, log: number, cgroup?: Cgroup): ChildProcess {
  const { command } = launch;
  const env: NodeJS.ProcessEnv = { ...CALLERS_VARIABLES, PWD: command.folder };
  if (gpus) env.CUDA_VISIBLE_DEVICES = gpus.join(",");
  env.FORESTALL_NODE = launch.nodes[0] ?? "";
  env.FORESTALL_NODES = launch.nodes.join(",");
  Object.assign(env, jobVariables(launch));

  const words = [...shellWords(command.shell ?? BASH ?? "bash"), command.run];
  // These steps run in the job's own process, so that a slow disk holds up no other job.
  const prelude =
    (cgroup ? `{ echo 0 >${shellQuote(cgroup.entrance)}; } 2>/dev/null\n` : "") +
    outputsAsideScript(launch);
  // Not sh where bash is there: dash would drop exported functions, such as `module`.
  if (prelude) words.unshift(BASH ?? "/bin/sh", "-c", `${prelude}exec "$@"`, "forestall");

  const [program, ...rest] = words;
  return spawn(program, rest, {
    cwd: command.folder,
    env,
    stdio: ["ignore", log, log],
    detached: true,
  });
}

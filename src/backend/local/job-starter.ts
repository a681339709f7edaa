import { spawn } from "node:child_process";
import { jobVariables, outputsAsideScript, shellQuote, shellWords } from "../job-shell.ts";
import type { Cgroup } from "./cgroups.ts";
import type { Exit } from "./ending.ts";
import type { Start } from "./messages.ts";
import { plainCommand } from "./plain-command.ts";
import { findProgram, mayExecute } from "./programs.ts";
import { WarmShells } from "./warm-shells.ts";

/** Copied once: `process.env` is slow to read. It reaches jobs by inheritance alone. */
const CALLERS_VARIABLES = { ...process.env };
const BASH = findProgram("bash");

/** The session that holds an attempt's processes. */
export interface Session {
  readonly leader: number | undefined;
  /** For a leader that is only lent to the attempt. Call it once the session is otherwise empty. */
  readonly giveBack?: () => void;
}

interface Setting {
  readonly variables: Readonly<Record<string, string>>;
  /** Steps that run in the job's own process, so that a slow disk holds up no other job. */
  readonly prelude: string;
}

function settingOf({ launch, gpus }: Start, cgroup: Cgroup | undefined): Setting {
  return {
    variables: {
      ...(gpus && { CUDA_VISIBLE_DEVICES: gpus.join(",") }),
      FORESTALL_NODE: launch.nodes[0] ?? "",
      FORESTALL_NODES: launch.nodes.join(","),
      ...jobVariables(launch),
    },
    prelude:
      (cgroup ? `{ echo 0 >${shellQuote(cgroup.entrance)}; } 2>/dev/null\n` : "") +
      outputsAsideScript(launch),
  };
}

/** What a subshell must do to be as a new bash would, if it can be for this command. */
function subshellScript({ launch }: Start, { variables, prelude }: Setting): string | undefined {
  const { run, shell, folder, warning } = launch.command;
  const command = shell || warning ? undefined : plainCommand(run, variables);
  if (command === undefined || !mayExecute(folder)) return undefined;
  const exports = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return (
    `exec </dev/null >>${shellQuote(launch.logPath)} 2>&1 || exit; cd ${shellQuote(folder)} || exit; ` +
    `unset OLDPWD; export ${exports.join(" ")}; ${prelude}${command}`
  );
}

function spawnShell(
  { launch: { command } }: Start,
  { variables, prelude }: Setting,
  log: number,
  onExit: (exit: Exit) => void,
): Session {
  const words = [...shellWords(command.shell ?? BASH ?? "bash"), command.run];
  // Not sh where bash is there: dash would drop exported functions, such as `module`.
  if (prelude) words.unshift(BASH ?? "/bin/sh", "-c", `${prelude}exec "$@"`, "forestall");
  const [program, ...rest] = words;
  const child = spawn(program, rest, {
    cwd: command.folder,
    env: { ...CALLERS_VARIABLES, PWD: command.folder, ...variables },
    stdio: ["ignore", log, log],
    detached: true,
  });
  child.on("error", (error) => onExit({ error }));
  child.on("exit", (code, signal) => onExit({ code, signal }));
  return { leader: child.pid };
}

/** Starts attempts' commands, each in a session that no other attempt is in. */
export class JobStarter {
  readonly #shells: WarmShells;

  /** Warm shells need `seesSessions`, since their jobs are in process groups of their own. */
  constructor(keeperId: string, seesSessions: boolean) {
    this.#shells = new WarmShells(seesSessions ? BASH : undefined, keeperId);
  }

  /** The output goes to the attempt's log, which is open as `log`. */
  start(
    start: Start,
    log: number,
    cgroup: Cgroup | undefined,
    onExit: (exit: Exit) => void,
  ): Session {
    const setting = settingOf(start, cgroup);
    const script = subshellScript(start, setting);
    const shell = script && this.#shells.borrow(script);
    if (!shell) return spawnShell(start, setting, log, onExit);
    shell.run(script, onExit);
    return { leader: shell.pid, giveBack: () => this.#shells.giveBack(shell) };
  }

  close(): Promise<void> {
    return this.#shells.close();
  }
}

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { type Exit, SIGNAL_BASE } from "./ending.ts";

const LENGTH_DIGITS = 4;
/** The shell counts a script's length in characters, which only in ASCII is beyond doubt. */
const SENDABLE = /^[\t\n -~]{0,9000}$/;
/** Bash reads these as it starts, so with one of them set, each job needs a start of its own. */
const START_UP_VARIABLES = ["BASH_ENV", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT", "TMOUT"];

/**
 * Job control is on for the fork, which gives the job a process group and its signals, and off for
 * the wait, which would otherwise end when the job is suspended.
 */
const LOOP = `exec 2>&1; while read -rN${LENGTH_DIGITS} __size && read -rN$((10#$__size)) __job; do \
set -m; eval "($__job) &" || exit; set +m; wait $!; printf '=%d\\0' $?; done`;

const SIGNAL_NAMES = new Map(
  Object.entries(constants.signals)
    .reverse()
    .map(([name, number]) => [number, name as NodeJS.Signals]),
);
/** Bash says when a job dies of a signal, except for these. */
const UNREMARKED = new Set(["SIGINT", "SIGPIPE", "SIGTERM"]);

function exitOf(report: string): Exit {
  const remarkLength = report.lastIndexOf("=");
  const code = Number.parseInt(report.slice(remarkLength + 1), 10);
  const signal = SIGNAL_NAMES.get(code - SIGNAL_BASE);
  const wasKilled = signal !== undefined && (remarkLength > 0 || UNREMARKED.has(signal));
  return wasKilled ? { code: null, signal } : { code, signal: null };
}

/** A bash that leads a session, and runs one script at a time in a subshell. */
export class WarmShell {
  readonly gone: Promise<void>;
  isAlive: boolean = true;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  #onExit: ((exit: Exit) => void) | undefined;
  #report = "";

  constructor(bash: string, env: NodeJS.ProcessEnv) {
    this.#child = spawn(bash, ["--norc", "-c", LOOP], {
      cwd: "/",
      env,
      stdio: ["pipe", "pipe", "ignore"],
      detached: true,
    });
    this.gone = new Promise<Exit>((resolve) => {
      this.#child.on("error", (error) => resolve({ error }));
      // Bash gives up by itself only when it cannot fork.
      this.#child.on("exit", (_, signal) =>
        resolve(signal ? { code: null, signal } : { error: { code: "EAGAIN" } }),
      );
    }).then((exit) => {
      this.isAlive = false;
      this.#end(exit);
    });
    // A process that could not be started may have no pipes, and one that has ended reads nothing.
    this.#child.stdin?.on("error", () => {});
    this.#child.stdout?.setEncoding("latin1").on("data", (text: string) => {
      this.#report += text;
      if (text.endsWith("\0")) this.#end(exitOf(this.#report));
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  run(script: string, onExit: (exit: Exit) => void): void {
    this.#onExit = onExit;
    this.#child.stdin?.write(String(script.length).padStart(LENGTH_DIGITS, "0") + script);
  }

  close(): void {
    this.#child.stdin?.end();
  }

  #end(exit: Exit): void {
    const onExit = this.#onExit;
    this.#onExit = undefined;
    this.#report = "";
    onExit?.(exit);
  }
}

/** Shells that are kept between jobs: one forks in a third of the time that Node starts another. */
export class WarmShells {
  readonly #bash: string | undefined;
  readonly #env: NodeJS.ProcessEnv;
  readonly #idle: WarmShell[] = [];

  /** The shells carry `mark` as their token, by which they are found if their keeper is killed. */
  constructor(bash: string | undefined, mark: string) {
    this.#env = { ...process.env, FORESTALL_TOKEN: mark };
    this.#bash = START_UP_VARIABLES.some((name) => name in this.#env) ? undefined : bash;
  }

  /** A shell for this script, unless it needs a bash of its own. */
  borrow(script: string): WarmShell | undefined {
    if (this.#bash === undefined || !SENDABLE.test(script)) return undefined;
    while (this.#idle.at(-1)?.isAlive === false) this.#idle.pop();
    return this.#idle.pop() ?? new WarmShell(this.#bash, this.#env);
  }

  giveBack(shell: WarmShell): void {
    this.#idle.push(shell);
  }

  async close(): Promise<void> {
    for (const shell of this.#idle) shell.close();
    await Promise.all(this.#idle.map(({ gone }) => gone));
  }
}

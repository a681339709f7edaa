import { existsSync } from "node:fs";
import { constants } from "node:os";
import { Sign } from "../../core/attempts.ts";
import type { Launch } from "../../core/backend.ts";
import { diagnoseFailure, readLogTail } from "../error-text.ts";
import type { Ending } from "./messages.ts";

/** Why the keeper, or the kernel, ended an attempt. */
export type Kill = "stopped" | "timeout" | "out-of-memory" | "machine-memory" | "preempted";

/** How an attempt's first process ended. */
export type Exit = { code: number | null; signal: NodeJS.Signals | null } | { error: StartError };
type StartError = Partial<NodeJS.ErrnoException>;

export interface Circumstances {
  readonly kill: Kill | undefined;
  readonly wasWarned: boolean;
  readonly leftProcesses: boolean;
}

export type Verdict = Omit<Ending, "at" | "peakMemoryBytes" | "cpuSeconds">;

export const SIGNAL_BASE = 128;

/** As a shell would give it. */
export function exitCodeOf(exit: Exit): number | undefined {
  if ("error" in exit) return undefined;
  return exit.signal ? SIGNAL_BASE + constants.signals[exit.signal] : (exit.code ?? undefined);
}

export function judge(launch: Launch, exit: Exit, circumstances: Circumstances): Verdict {
  if ("error" in exit) return cannotStart(launch, exit.error);
  const exitCode = exitCodeOf(exit);
  if (circumstances.kill) return { ...killed(circumstances.kill), exitCode };
  if (exitCode === 0) {
    const detail = circumstances.leftProcesses
      ? 'it left processes running, which were ended; add "wait" if they matter'
      : undefined;
    return { outcome: "completed", exitCode, detail };
  }
  const tail = readLogTail(launch.logPath);
  const diagnosis = diagnoseFailure(tail, launch.command.env, circumstances.wasWarned);
  return { detail: exit.signal ? `killed by ${exit.signal}` : undefined, ...diagnosis, exitCode };
}

function killed(kill: Kill): Verdict {
  switch (kill) {
    case "stopped":
    case "timeout":
    case "out-of-memory":
      return { outcome: kill };
    case "machine-memory":
      return { outcome: "out-of-memory", detail: "killed when the machine ran out of memory" };
    case "preempted":
      return { outcome: kill, detail: "its keeper was told to end, as in a shutdown" };
  }
}

function cannotStart({ command }: Launch, error: StartError): Verdict {
  // The machine is short of processes, memory or open files: the job is not to blame.
  if (/^(EAGAIN|ENOMEM|EMFILE|ENFILE)$/.test(error.code ?? "")) {
    return { outcome: "preempted", detail: `the machine could start no process (${error.code})` };
  }
  const detail = existsSync(command.folder)
    ? `its shell "${command.shell ?? "bash"}" could not be started (${error.code})`
    : `its folder ${command.folder} is gone`;
  return { outcome: "failed", signs: Sign.cannotStart, exitCode: 127, detail };
}

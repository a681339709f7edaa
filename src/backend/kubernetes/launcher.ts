import { readFileSync } from "node:fs";
import type { Launch } from "../../core/backend.ts";
import {
  jobVariables,
  outputsAsideScript,
  shellQuote,
  shellWords,
  warningAgeSeconds,
} from "../job-shell.ts";

const LAUNCHER = readFileSync(new URL("launcher.sh", import.meta.url), "utf8")
  .replace(/^ *#.*\n/gm, "")
  .replace(/^ +/gm, "");

/** An image for another interpreter may have no sh, so such a job does without the launcher. */
export function isBare({ command: { shell = "sh", outputs = [], warning } }: Launch): boolean {
  return !/^\S*sh(\s|$)/.test(shell.trim()) && outputs.length === 0 && !warning;
}

export function commandWords({ command }: Launch): string[] {
  return [...shellWords(command.shell ?? "sh"), command.run];
}

/** The shell lines that are particular to an attempt. They may run in any order. */
export function linesOfAttempt(launch: Launch): string[] {
  const exports = Object.entries(jobVariables(launch)).map(
    ([name, value]) => `export ${name}=${shellQuote(value)}\n`,
  );
  const words = commandWords(launch).map(shellQuote).join(" ");
  return [outputsAsideScript(launch), ...exports, `set -- ${words}\n`];
}

/**
 * The command of a pod that runs whichever of these attempts its index names. They share their
 * limits. A gap is an attempt that was stopped before the Job was made.
 */
export function launcherWords(launches: readonly (Launch | undefined)[], model: Launch): string[] {
  const lines = launches.map((launch) => new Set(launch ? linesOfAttempt(launch) : ["exit\n"]));
  const shared = new Set([...lines[0]].filter((line) => lines.every((own) => own.has(line))));
  const cases = lines.map(
    (own, index) => `${index}) ${[...own].filter((line) => !shared.has(line)).join("")};;\n`,
  );
  const job = `job() {\ncase $JOB_COMPLETION_INDEX in\n${cases.join("")}*) exit 1 ;;\nesac\n${[...shared].join("")}exec "$@"\n}\n`;
  const warningSeconds = Math.ceil(warningAgeSeconds(model));
  return [
    ...["sh", "-c", job + LAUNCHER, "forestall"],
    String(Math.ceil(model.limitSeconds)),
    String(Number.isFinite(warningSeconds) ? warningSeconds : 0),
    model.command.warning?.signal.replace(/^SIG/, "") ?? "-",
  ];
}

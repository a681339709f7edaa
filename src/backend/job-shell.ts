import { posix } from "node:path";
import type { Launch } from "../core/backend.ts";
import { MIB } from "../core/units.ts";

/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The words that run a command, which follows them. A bare shell stops at the first error. */
export function shellWords(shell: string): string[] {
  const words = shell.trim().split(/\s+/);
  const name = words.length === 1 ? posix.basename(words[0]) : "";
  if (/^(bash|zsh|ksh)$/.test(name)) return [...words, "-e", "-o", "pipefail", "-c"];
  return /^(sh|dash|ash)$/.test(name) ? [...words, "-e", "-c"] : [...words, "-c"];
}

/** What an attempt is told: its own variables, and its sizes, which are empty without a limit. */
export function jobVariables(launch: Launch): Record<string, string> {
  const { memoryBytes, limitSeconds } = launch;
  return {
    ...launch.command.env,
    FORESTALL_JOB: launch.key,
    FORESTALL_ATTEMPT: String(launch.number),
    FORESTALL_TOKEN: launch.token,
    FORESTALL_CPUS: String(Math.ceil(launch.cpus)),
    FORESTALL_GPUS: String(launch.gpus),
    FORESTALL_MEMORY_BYTES: memoryBytes > 0 ? String(Math.floor(memoryBytes)) : "",
    FORESTALL_MEMORY_MB: memoryBytes > 0 ? String(Math.floor(memoryBytes / MIB)) : "",
    FORESTALL_TIME_SECONDS: limitSeconds > 0 ? String(Math.ceil(limitSeconds)) : "",
  };
}

/** The age at which an attempt gets its warning signal: never in the first half of its time. */
export function warningAgeSeconds({
  command,
  limitSeconds,
}: Pick<Launch, "command" | "limitSeconds">): number {
  if (!command.warning || limitSeconds === 0) return Infinity;
  return Math.max(limitSeconds - command.warning.beforeSeconds, limitSeconds / 2);
}

/**
 * POSIX shell lines, for the job's folder, that move its outputs aside or exit with 1. Each goes
 * to a hidden name beside it, where it stays on its disk and no `*` finds it.
 */
export function outputsAsideScript({ command, clearsOutputs, token }: Launch): string {
  const outputs = clearsOutputs ? (command.outputs ?? []) : [];
  const lines = outputs.map((output) => {
    const [folder, name] = [posix.dirname(output), posix.basename(output)];
    const from = shellQuote(`${folder}/${name}`);
    const to = shellQuote(`${folder}/.${name}.before-${token}`);
    return `if [ -e ${from} ] || [ -L ${from} ]; then mv -- ${from} ${to} || exit 1; fi\n`;
  });
  return lines.join("");
}

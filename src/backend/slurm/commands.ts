import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { InputError, SurroundingsError } from "../../core/errors.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface CallOptions {
  input?: string;
  cwd?: string;
  /** In place of this process's environment. */
  env?: Environment;
  timeoutSeconds?: number;
  /** Ends the call as if it had timed out. */
  signal?: AbortSignal;
}

export interface Answer {
  readonly isOk: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Longer than sbatch's own retries while the controller is full. */
const TIMEOUT_SECONDS = 180;

/** A user's display settings and default filters, which would hide jobs from us or garble them. */
const PREFERENCE = /^(SQUEUE|SACCT|SINFO|SCANCEL|SCONTROL)_/;

function environmentFor(program: string, given: Environment): Environment {
  // What sbatch is given, the job gets, so nothing of ours may be added to it.
  if (program === "sbatch") return given;
  const kept = Object.entries(given).filter(([name]) => !PREFERENCE.test(name));
  return { ...Object.fromEntries(kept), SLURM_TIME_FORMAT: "%s" };
}

/** Runs one of Slurm's commands, without a shell. Times come back as Unix seconds. */
export function callSlurm(
  program: string,
  args: readonly string[],
  { input, cwd, signal, env = process.env, timeoutSeconds = TIMEOUT_SECONDS }: CallOptions = {},
): Promise<Answer> {
  const options = {
    cwd,
    signal,
    env: environmentFor(program, env),
    timeout: timeoutSeconds * 1000,
    maxBuffer: Infinity,
  };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error?.code === "ENOENT" && cwd && !existsSync(cwd)) {
        resolve({ isOk: false, stdout, stderr: `there is no folder ${cwd}` });
      } else if (error?.code === "ENOENT") {
        const advice = "Run this on a login node of the cluster, with Slurm's commands on PATH.";
        reject(new InputError(`${program} was not found. ${advice}`));
      } else if (error?.killed || signal?.aborted) {
        resolve({ isOk: false, stdout, stderr: `${program} timed out after ${timeoutSeconds} s` });
      } else {
        resolve({ isOk: error === null, stdout, stderr });
      }
    });
    // A command that refuses its arguments leaves without reading.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Slurm's own words for a failure, on one line. */
export function complaintOf({ stderr }: Answer): string {
  const lines = stderr.split("\n").map((line) => line.replace(/^\w+: (error|fatal): /, "").trim());
  return [...new Set(lines.filter(Boolean))].join("; ");
}

/** The output of a command that has to succeed. */
export async function askSlurm(
  program: string,
  args: readonly string[],
  options: CallOptions = {},
): Promise<string> {
  return outputOf(program, await callSlurm(program, args, options));
}

export function outputOf(program: string, answer: Answer): string {
  if (!answer.isOk) throw new SurroundingsError(`${program} failed: ${complaintOf(answer)}`);
  return answer.stdout;
}

const PASSING_FAULT =
  /^$|timed out|unable to contact|connection (refused|reset|failure)|zero bytes|temporarily|try again|standby mode|authentication|unexpected (missing socket|message)|transport endpoint|communication \w+ failure/i;

/** Whether the controller failed to answer, rather than said no. It may have acted all the same. */
export function isUnanswered(answer: Answer): boolean {
  return !answer.isOk && PASSING_FAULT.test(complaintOf(answer));
}

/** The fields of each line of a command's `|`-separated output. */
export function rowsOf(output: string): string[][] {
  return output
    .split("\n")
    .filter((line) => line.includes("|"))
    .map((line) => line.split("|"));
}

/** Slurm's commands take a user's number in place of a name, which not every host can look up. */
export function ownUserId(): string {
  return String(process.getuid?.());
}

import type { JobRequest } from "./jobs.ts";

/** How to run a job: what a backend needs and policies do not. Stored in the journal as JSON. */
export interface Command {
  /** Shell text. For a Slurm script, a snapshot of the whole script. */
  readonly run: string;
  /** The folder that it runs in. */
  readonly folder: string;
  /** The job's `env` and its `each` values, exactly as typed. Never the caller's environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly shell?: string;
  readonly image?: string;
  /** Paths, relative to `folder` and with variables filled in, to move aside before a rerun. */
  readonly outputs?: readonly string[];
  /** Sent this long before the time limit. */
  readonly warning?: { readonly signal: string; readonly beforeSeconds: number };
  /** Settings that only one backend understands, which checks them itself. */
  readonly slurm?: unknown;
  readonly kubernetes?: unknown;
}

/** One job of a user's batch. */
export interface JobSpec {
  /** Its identity within the batch, and the name that the user types: `align[sample=a]`. */
  readonly key: string;
  /** Where it was written, for messages: `jobs.yaml:14`. */
  readonly place: string;
  readonly command: Command;
  readonly request: Omit<JobRequest, "after" | "gates">;
  /** The names of the gates that it is a member of, and of those that it waits behind. */
  readonly gates: readonly string[];
  readonly after: readonly string[];
}

export interface Batch {
  /** The absolute path of the jobs file. For standard input, that of the folder, with `/-`. */
  readonly source: string;
  readonly jobs: readonly JobSpec[];
}

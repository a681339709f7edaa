import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { InputError } from "../../../core/errors.ts";
import { outputOf, ownUserId } from "../commands.ts";
import { freshDelimiter } from "./delimiter.ts";
import { sacctArguments } from "./records.ts";

export interface DumpRequest {
  readonly fields: readonly string[];
  /** Only jobs that had not ended this long ago. */
  readonly agoSeconds: number;
  readonly allUsers: boolean;
  readonly signal?: AbortSignal;
}

/** What `sacct` prints for every attempt and step, unabridged, as a stream of any length. */
export async function* sacctDump({
  fields,
  agoSeconds,
  allUsers,
  signal,
}: DumpRequest): AsyncIterable<Buffer> {
  const args = [
    ...sacctArguments(fields, freshDelimiter()),
    `--starttime=now-${Math.max(1, Math.ceil(agoSeconds))}`,
    // Root would get everyone's jobs without asking.
    allUsers ? "--allusers" : `--user=${ownUserId()}`,
  ];
  // Unix time leaves no doubt about zones. A user's own defaults must not change the layout.
  const env = { ...process.env, SLURM_TIME_FORMAT: "%s", SACCT_FORMAT: undefined };
  const child = spawn("sacct", args, { env, stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn").catch(() => {
    throw new InputError(
      "sacct was not found. Run this on a login node, or name a dump made there.",
    );
  });
  const giveUp = (): boolean => child.kill();
  signal?.addEventListener("abort", giveUp);
  try {
    const [closed, stderr] = [once(child, "close"), text(child.stderr)];
    yield* child.stdout;
    const [status] = await closed;
    outputOf("sacct", {
      isOk: status === 0,
      stdout: "",
      stderr: (await stderr) || "it did not answer",
    });
  } finally {
    signal?.removeEventListener("abort", giveUp);
    child.kill();
  }
}

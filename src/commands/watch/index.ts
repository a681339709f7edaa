import type { WatchOptions } from "./options.ts";
import type { WatchResult } from "./result.ts";

export type { WatchOptions } from "./options.ts";
export type { ActionName, WatchFinding, WatchResult, WatchSummary } from "./result.ts";

/** Follows every job on a Slurm cluster. It changes nothing unless `act` names an action. */
export async function watch(options?: WatchOptions): Promise<WatchResult> {
  return (await import("./watch.ts")).watch(options);
}

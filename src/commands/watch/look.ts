import { listJobs, listNodes } from "../../backend/slurm/watch/census.ts";
import { loadHistory } from "../load-history.ts";
import { endedSightings, liveSighting } from "./sightings.ts";
import type { Look } from "./watcher.ts";

/** Three calls, however many jobs there are. The queue comes before the accounting. */
export async function lookAtSlurm(from: number, signal: AbortSignal): Promise<Look> {
  const [jobs, nodes] = await Promise.all([listJobs({ signal }), listNodes({ signal })]);
  const since = String(Math.floor(from));
  const { history } = await loadHistory([], { on: "slurm", allUsers: true, since, signal });
  return {
    now: Math.ceil(Date.now() / 1000),
    live: jobs.map(liveSighting),
    ended: endedSightings(history),
    nodes,
  };
}

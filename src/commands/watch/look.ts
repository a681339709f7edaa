import { listJobs, listNodes } from "../../backend/slurm/watch/census.ts";
import { MINUTE } from "../../core/units.ts";
import { loadHistory } from "../load-history.ts";
import { endedSightings, liveSighting } from "./sightings.ts";
import type { Look } from "./watcher.ts";

/** The first look reads days of accounting. */
const TIMEOUT_SECONDS = 30 * MINUTE;

export async function lookAtSlurm(from: number, ending: AbortSignal): Promise<Look> {
  // Under `AbortSignal.any`, Node 20 may collect a timeout before it fires.
  const limit = new AbortController();
  const giveUp = (): void => limit.abort();
  const timer = setTimeout(giveUp, ending.aborted ? 0 : TIMEOUT_SECONDS * 1000);
  ending.addEventListener("abort", giveUp);
  try {
    return await takeLook(from, limit.signal);
  } finally {
    clearTimeout(timer);
    ending.removeEventListener("abort", giveUp);
  }
}

/** Three calls, however many jobs there are. The queue comes before the accounting. */
async function takeLook(from: number, signal: AbortSignal): Promise<Look> {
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

import { KeyIndex } from "../../core/key-index.ts";
import { draw, logUniform } from "./draws.ts";
import type { RecordedJobs } from "./recorded-jobs.ts";

/** An undersized group asks for between this share and the whole of its median need. */
const LEAST_SHARE_OF_NEED = 1 / 4;

interface Cut {
  /** Of the groups. With none, no request is cut. */
  readonly share?: number;
  /** By row and by job. */
  readonly requests: Float64Array;
  readonly needs: Float64Array;
  /** The purposes of the draws that choose a group, and how short it falls. */
  readonly purposes: readonly [number, number];
}

/**
 * By job, a request that is too small, or 0 to leave it as recorded. People misjudge a kind of
 * job and not a single one, so jobs with one user, name and request are cut alike.
 */
export function undersizedRequests(
  jobs: RecordedJobs,
  seed: number,
  cut: Cut,
): Float64Array | undefined {
  if (!cut.share) return undefined;
  const { user, name } = jobs.history;
  const index = new KeyIndex();
  const groups: number[][] = [];
  jobs.firstRows.forEach((row, job) => {
    if (cut.needs[job] === 0) return;
    const key = index.begin(user.codes[row]).and(name.codes[row]);
    const group = key.and(cut.requests[row] >= 0 ? cut.requests[row] : -1).intern();
    groups[group] ??= [];
    groups[group].push(job);
  });
  const requests = new Float64Array(jobs.firstRows.length);
  for (const members of groups) {
    const [first] = members;
    if (draw(seed, cut.purposes[0], first) >= cut.share) continue;
    const needs = Float64Array.from(members, (job) => cut.needs[job]).sort();
    const share = logUniform(LEAST_SHARE_OF_NEED, 1, draw(seed, cut.purposes[1], first));
    const recorded = cut.requests[jobs.firstRows[first]] || Infinity;
    const request = Math.min(recorded, Math.ceil(needs[needs.length >> 1] * share));
    for (const job of members) requests[job] = request;
  }
  return requests;
}

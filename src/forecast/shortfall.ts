import { NO_LABEL } from "../core/dictionary.ts";
import type { JobId } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import type { Group } from "./group.ts";
import type { RecentSample } from "./recent-sample.ts";

/** The middles of ten equally likely stretches of a range, from the top down. */
const POINTS = Array.from({ length: 10 }, (_, at) => ({ quantile: 0.95 - at / 10 }));
/** Less than this is no more than the usual doubt about the largest need. */
const LEAST_CHANCE = 0.25;

/** The chances that a job's limits are too small, by the needs that its namesakes have shown. */
export interface Shortfall {
  readonly ofMemory: number;
  readonly ofTime: number;
  /** How many of the recent namesakes were killed at a limit, which need not be this job's. */
  readonly kills: number;
}

function chanceAbove(needs: RecentSample, size: number): number {
  if (size === 0) return 0;
  let count = 0;
  while (count < POINTS.length && needs.quantile(POINTS[count]) > size) count++;
  return count / POINTS.length;
}

/** Undefined where limits have played no part in the record, and are not about to. */
export function shortfallOf({ jobs }: View, job: JobId, namesakes: Group): Shortfall | undefined {
  if (jobs.name[job] === NO_LABEL || namesakes.endedCount === 0) return undefined;
  const ofMemory = chanceAbove(namesakes.peaks, jobs.memoryBytes[job]);
  const ofTime = chanceAbove(namesakes.runTimes, jobs.limitSeconds[job]);
  const kills =
    namesakes.countOf(OUTCOME_CODES["out-of-memory"]) + namesakes.countOf(OUTCOME_CODES.timeout);
  const matters = kills > 0 || Math.max(ofMemory, ofTime) >= LEAST_CHANCE;
  return matters ? { ofMemory, ofTime, kills } : undefined;
}

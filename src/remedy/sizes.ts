import type { Resize } from "../core/decisions.ts";
import type { Forecast, Quantile } from "../core/forecaster.ts";
import type { AttemptId, JobId } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { MIB, MINUTE } from "../core/units.ts";

/** A limit that kills the attempts that pass it. Memory and time are remedied alike. */
export interface Limit {
  /** Its column in the tables, and its field in a `Resize`. */
  readonly field: keyof Resize & ("memoryBytes" | "limitSeconds");
  readonly asked: "askedMemoryBytes" | "askedLimitSeconds";
  /** The column of the job's own cap, and its name in a jobs file. */
  readonly cap: "maxMemoryBytes" | "maxLimitSeconds";
  readonly capSetting: "maxMemory" | "maxTime";
  readonly noun: "memory" | "time";
  /** Ends the names of facts, which are worded with that unit. */
  readonly unit: "Bytes" | "Seconds";
  readonly killOutcome: number;
  /** What a kill costs, as a multiple of the cost of holding the limit for one whole run. */
  readonly killCost: number;
  /** The most that the job may have: its own cap, or what the cluster can give. */
  ceiling(view: View, job: JobId): number;
  need(forecast: Forecast, job: JobId, point: Quantile): number;
  roundUp(size: number): number;
}

export const MEMORY: Limit = {
  field: "memoryBytes",
  asked: "askedMemoryBytes",
  cap: "maxMemoryBytes",
  capSetting: "maxMemory",
  noun: "memory",
  unit: "Bytes",
  killOutcome: OUTCOME_CODES["out-of-memory"],
  killCost: 8,
  ceiling: ({ jobs, cluster }, job) =>
    Math.min(jobs.maxMemoryBytes[job] || Infinity, cluster.largestMemoryBytes(job)),
  need: (forecast, job, point) => forecast.memoryBytes(job, point),
  roundUp: (bytes) => Math.ceil(bytes / MIB) * MIB,
};

export const TIME: Limit = {
  field: "limitSeconds",
  asked: "askedLimitSeconds",
  cap: "maxLimitSeconds",
  capSetting: "maxTime",
  noun: "time",
  unit: "Seconds",
  killOutcome: OUTCOME_CODES.timeout,
  // Unused time is given back, so a long limit costs only some chances to backfill.
  killCost: 40,
  ceiling: ({ jobs, cluster }, job) =>
    Math.min(jobs.maxLimitSeconds[job] || Infinity, cluster.longestLimitSeconds(job)),
  need: (forecast, job, point) => forecast.runSeconds(job, point),
  roundUp: (seconds) =>
    seconds > 10 * MINUTE ? Math.ceil(seconds / MINUTE) * MINUTE : Math.ceil(seconds),
};

export const LIMITS: readonly Limit[] = [MEMORY, TIME];

export function limitThatKilled({ attempts }: View, attempt: AttemptId): Limit | undefined {
  return LIMITS.find(({ killOutcome }) => killOutcome === attempts.outcome[attempt]);
}

const QUANTILES = [0.5, 0.75, 0.9, 0.94, 0.99];

/**
 * The limit with the lowest expected cost: what it holds, plus the chance of a kill times the cost
 * of one. So a rare outlier is left to fail and be retried. NaN if nothing is known.
 */
export function cheapestSize(
  limit: Limit,
  forecast: Forecast,
  job: JobId,
  bounds: { readonly above: number; readonly least: number },
): number {
  let best = NaN;
  let lowestCost = Infinity;
  for (const quantile of QUANTILES) {
    const size = Math.max(
      bounds.least,
      limit.need(forecast, job, { quantile, above: bounds.above }),
    );
    const cost = size * (1 + (1 - quantile) * limit.killCost);
    if (cost < lowestCost) [best, lowestCost] = [size, cost];
  }
  return best;
}

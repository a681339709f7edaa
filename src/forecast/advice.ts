import type { Forecast } from "../core/forecaster.ts";
import type { JobId } from "../core/jobs.ts";

/** What a forecast says of a job that has yet to start. */
export type Voice = Pick<Forecast, "failureChance" | "cause" | "runSeconds" | "memoryBytes">;

/** A forecast's range, and its middle. */
export const LOW = { quantile: 0.1 } as const;
export const MEDIAN = { quantile: 0.5 } as const;
export const HIGH = { quantile: 0.9 } as const;
/** Enough for all but about one job in a hundred. */
export const AMPLE = { quantile: 0.99 } as const;
/** A request below this is too small for one job in four. */
export const LIKELY = { quantile: 0.75 } as const;

/** The memory to give a job: more than it asked for only if that is likely to be too little. */
export function memoryToGrant(forecast: Voice, job: JobId, askedBytes: number): number {
  const ampleBytes = forecast.memoryBytes(job, AMPLE);
  if (Number.isNaN(ampleBytes)) return askedBytes || NaN;
  const isEnough = askedBytes >= forecast.memoryBytes(job, LIKELY);
  return Math.ceil(isEnough ? Math.min(askedBytes, ampleBytes) : ampleBytes);
}

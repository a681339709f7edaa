import type { JobId } from "../core/jobs.ts";
import { numberParameter } from "../core/parameters.ts";
import type { PolicyContext } from "../core/policies.ts";
import type { Facts } from "../core/reason.ts";

export const AT_RISK: string = "its chance of not completing is {riskShare} (most likely: {cause})";

/** The papers' test of a job: it gives the evidence if the forecast puts the job at risk. */
export function riskTest(context: PolicyContext): (job: JobId) => Facts | undefined {
  const { forecast } = context;
  const leastRisk = numberParameter(context, "risk", 0.5, [0, 1]);
  return (job) => {
    const riskShare = forecast.failureChance(job);
    return riskShare >= leastRisk ? { riskShare, cause: forecast.cause(job) } : undefined;
  };
}

import type { RemedyPolicy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { Replicas } from "./replicas.ts";
import { AT_RISK, riskTest } from "./risk.ts";

/** Duplicates every job at risk that may run twice. */
export const replicate: RemedyPolicy = (context) => {
  const riskOf = riskTest(context);
  return new Replicas(context.view, {
    reasonFor(job) {
      const facts = riskOf(job);
      return facts && reason("replica", `a replica, since ${AT_RISK}`, facts);
    },
  });
};

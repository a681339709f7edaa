import type { Refusal } from "../core/decisions.ts";
import { type Reason, reason } from "../core/reason.ts";
import type { Recall } from "./state.ts";

export const NO_REMEDY: Reason = reason("no-remedy", "no remedy applies");
export const NEVER_FITS: Reason = reason(
  "never-fits",
  "it asks for more than the cluster could ever give it",
);

export const RECALL_REASONS: Readonly<Record<Recall, Reason>> = {
  cancelled: reason("cancelled", "the job was cancelled"),
  interrupted: reason("interrupted", "the run was interrupted"),
  superseded: reason("superseded", "the job is to run afresh"),
  outrun: reason("outrun", "another copy completed first"),
};

const REFUSED_RETRIES: Partial<Record<Refusal, string>> = {
  "never-rerun": "it says `rerun: never`",
  "past-cap": "a retry would pass the job's cap",
  "past-budget": "a retry would pass the budget",
  "over-capacity": "no node could hold a retry",
};

export function retryRefused(refusal: Refusal): Reason {
  return reason(refusal, REFUSED_RETRIES[refusal] ?? "a retry was refused");
}

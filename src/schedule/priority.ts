import type { JobId } from "../core/jobs.ts";
import { durationParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Schedule, View } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { MINUTE } from "../core/units.ts";
import { Backfill } from "./backfill.ts";
import { limitOf, Passing } from "./passing.ts";

const HIGHEST = reason("highest-priority", "it had waited longest at the highest priority");
const BRIEF = reason("brief", "its time limit was short enough to let it pass the job ahead");

/** Lets a job pass if it is brief, whatever that does to the job that is blocked. */
class PassingIfBrief extends Passing {
  readonly #thresholdSeconds: number;

  constructor(view: View, thresholdSeconds: number) {
    super(view);
    this.#thresholdSeconds = thresholdSeconds;
  }

  override protect(plan: Plan, blocked: JobId, exemptTier: number): void {
    super.protect(plan, blocked, exemptTier);
    this.seconds = this.#thresholdSeconds;
    this.spareCpus = -1;
  }

  override start(plan: Plan, job: JobId, whyIfExempt: Reason): boolean {
    if (this.view.jobs.tier[job] >= this.exemptTier) return super.start(plan, job, whyIfExempt);
    return limitOf(this.view, job) <= this.seconds && plan.start(job, BRIEF) === undefined;
  }
}

/** The queue of the standby paper: from high to low, with brief jobs filling in. */
export function priority(context: PolicyContext): Schedule {
  const thresholdSeconds = durationParameter(context, "backfill-threshold", 30 * MINUTE);
  return new Backfill(
    context.view,
    { reason: HIGHEST, keyOf: () => 0, passing: "harmlessly" },
    new PassingIfBrief(context.view, thresholdSeconds),
  );
}

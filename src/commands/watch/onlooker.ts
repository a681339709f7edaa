import { AttemptState } from "../../core/attempts.ts";
import type { Proposal } from "../../core/decisions.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { Plan, RemedyPolicy, View } from "../../core/policies.ts";
import { BROKEN_SWEEP } from "../../remedy/broken-sweeps.ts";
import { together } from "../../remedy/joined.ts";
import { SIBLING_SIZE } from "../../remedy/sibling-sizes.ts";

/** These stop a job only to run it again later, which is for its owner to do. */
const OWNERS_STOPS: readonly string[] = [BROKEN_SWEEP, SIBLING_SIZE];

function isAnOperators(proposal: Proposal, { attempts }: View): boolean {
  if (proposal.kind !== "stop") return proposal.kind === "avoid" || proposal.kind === "trust";
  return (
    attempts.state[proposal.attempt] === AttemptState.running &&
    !OWNERS_STOPS.includes(proposal.reason.code)
  );
}

/** A remedy that is held to what an operator does with other people's jobs. */
export function asOnlooker(policy: RemedyPolicy): RemedyPolicy {
  return (context) => {
    const { view } = context;
    const remedy = policy(context);
    const narrowed = (plan: Plan): Plan => ({
      isFull: true,
      packedMemoryBytes: (job) => plan.packedMemoryBytes(job),
      fits: () => false,
      start: () => "backend-cannot",
      propose: (proposal) =>
        isAnOperators(proposal, view) ? plan.propose(proposal) : "backend-cannot",
      mayRerun: (job) => plan.mayRerun(job),
      wakeAt: (time) => plan.wakeAt(time),
    });
    return {
      ...together([remedy]),
      afterFailure(attempt, plan) {
        const verdict = remedy.afterFailure?.(attempt, narrowed(plan));
        const isMoreMemory =
          verdict?.kind === "retry" &&
          view.attempts.outcome[attempt] === OUTCOME_CODES["out-of-memory"] &&
          Number(verdict.memoryBytes) > view.attempts.memoryBytes[attempt];
        return isMoreMemory ? verdict : undefined;
      },
      beforeSchedule: (plan) => remedy.beforeSchedule?.(narrowed(plan)),
      afterSchedule: (plan) => remedy.afterSchedule?.(narrowed(plan)),
    };
  };
}

import { Sign } from "../core/attempts.ts";
import { giveUp, retry as retryWith } from "../core/decisions.ts";
import { OUTCOME_CODES, OUTCOMES } from "../core/outcome.ts";
import { numberParameter } from "../core/parameters.ts";
import type { PolicyContext, RemedyPolicy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { countTries, isInterruption } from "./attempts.ts";
import { growTo } from "./grow.ts";
import { limitThatKilled } from "./sizes.ts";

/** How often a job is rerun for the cluster's faults. */
export const mostRequeues = (context: PolicyContext): number =>
  numberParameter(context, "requeues", 10);

/** Reruns after a node loss or a preemption, as Slurm does. */
export const requeue: RemedyPolicy = (context) => {
  const { view } = context;
  const most = mostRequeues(context);
  return {
    afterFailure(attempt) {
      if (!isInterruption(view.attempts.outcome[attempt])) return undefined;
      const count = countTries(view, view.attempts.job[attempt], isInterruption);
      const facts = { outcome: OUTCOMES[view.attempts.outcome[attempt]], count, most };
      return count > most
        ? giveUp(reason("requeue-cap", "the cluster ended it {count} times", facts))
        : retryWith(
            {},
            reason("requeue", "{outcome} is not the job's fault: rerun {count} of {most}", facts),
          );
    },
  };
};

/** Reruns anything three times. */
export const retry: RemedyPolicy = (context) => {
  const { attempts, jobs } = context.view;
  const most = numberParameter(context, "retries", 3);
  return {
    afterFailure(attempt) {
      if (attempts.outcome[attempt] === OUTCOME_CODES.stopped) return undefined;
      if (attempts.signs[attempt] & Sign.cannotStart) return undefined;
      const count = jobs.tries[attempts.job[attempt]];
      return count > most
        ? giveUp(reason("retry-cap", "failed {count} times", { count }))
        : retryWith({}, reason("retry", "retry {count} of {most}", { count, most }));
    },
  };
};

/** Twice the memory or time with each attempt, as Nextflow pipelines do. */
export const double: RemedyPolicy = ({ view }) => ({
  afterFailure(attempt) {
    const limit = limitThatKilled(view, attempt);
    const had = limit && view.attempts[limit.field][attempt];
    return had ? growTo(limit, view, attempt, 2 * had) : undefined;
  },
});

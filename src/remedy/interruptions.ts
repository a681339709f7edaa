import { giveUp, retry } from "../core/decisions.ts";
import { NONE, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { durationParameter, numberParameter } from "../core/parameters.ts";
import type { RemedyPolicy } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { MINUTE } from "../core/units.ts";
import { countTries, isInterruption, ranSeconds } from "./attempts.ts";
import { requeue } from "./baselines.ts";

const LONGEST_BACK_OFF_SECONDS = 10 * MINUTE;

/** Requeues at the same size, but on another node, and backs off from a cluster that keeps at it. */
export const rerunElsewhere: RemedyPolicy = (context) => {
  const { view } = context;
  const plain = requeue(context);
  const firstBackOffSeconds = durationParameter(context, "back-off", 5);
  return {
    afterFailure(attempt, plan) {
      const verdict = plain.afterFailure?.(attempt, plan);
      if (verdict?.kind !== "retry") return verdict;
      const count = countTries(view, view.attempts.job[attempt], isInterruption);
      const backOffSeconds = Math.min(
        firstBackOffSeconds * 2 ** (count - 2),
        LONGEST_BACK_OFF_SECONDS,
      );
      // The time that it ran has spaced the attempts out already.
      const waitSeconds = count === 1 ? 0 : backOffSeconds - ranSeconds(view, attempt);
      const node = view.attempts.node[attempt];
      const blamesNode =
        node !== NONE && view.attempts.outcome[attempt] !== OUTCOME_CODES.preempted;
      return {
        ...verdict,
        notBefore: waitSeconds > 0 ? view.now + waitSeconds : undefined,
        avoidNode: blamesNode && view.cluster.nodes.length > 1 ? node : undefined,
      };
    },
  };
};

/** A job that saves checkpoints goes on from the last one, at the same time limit. */
export const continueFromCheckpoint: RemedyPolicy = (context) => {
  const { view } = context;
  const most = numberParameter(context, "continuations", 20);
  return {
    afterFailure(attempt) {
      const job = view.attempts.job[attempt];
      if (view.attempts.outcome[attempt] !== OUTCOME_CODES.timeout) return undefined;
      if (!(view.jobs.traits[job] & Trait.checkpoint)) return undefined;
      const count = countTries(view, job, (outcome) => outcome === OUTCOME_CODES.timeout);
      const facts = { count, most };
      return count > most
        ? giveUp(
            reason(
              "continuation-cap",
              "reached its time limit {count} times; --set continuations allows more",
              facts,
            ),
          )
        : retry(
            {},
            reason(
              "continue",
              "reached its time limit, and goes on from its checkpoint ({count} of {most})",
              facts,
            ),
          );
    },
  };
};

import { Sign } from "../core/attempts.ts";
import { giveUp, retry } from "../core/decisions.ts";
import { type AttemptId, NONE } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Remedy, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { countTries } from "./attempts.ts";

const CANNOT_START = giveUp(reason("cannot-start", "it can never start as it stands"));
const GPU_MEMORY = giveUp(
  reason("gpu-memory", "it ran out of GPU memory, which more host memory cannot cure"),
);
const OWN_ERROR = giveUp(
  reason("own-error", "a program's own error is retried only with `retries`"),
);

/** A program's own error would only repeat, so it is retried as often as the job asks and no more. */
export const retryOwnErrors = (view: View, isExcused: (attempt: AttemptId) => boolean): Remedy => ({
  afterFailure(attempt) {
    const { attempts, jobs, cluster } = view;
    if (attempts.signs[attempt] & Sign.cannotStart) return CANNOT_START;
    if (attempts.outcome[attempt] !== OUTCOME_CODES.failed) return undefined;
    const job = attempts.job[attempt];
    const most = jobs.retries[job];
    if (most === 0) return attempts.signs[attempt] & Sign.gpuMemory ? GPU_MEMORY : OWN_ERROR;
    const count = countTries(
      view,
      job,
      (outcome, tried) => outcome === OUTCOME_CODES.failed && !isExcused(tried),
    );
    if (count > most)
      return giveUp(
        reason("retry-cap", "failed {count} times, and has no `retries` left", { count }),
      );
    const node = attempts.node[attempt];
    const avoidNode = node !== NONE && cluster.nodes.length > 1 ? node : undefined;
    return retry(
      { avoidNode },
      reason("retry", "retry {count} of the {most} that it asks for", { count, most }),
    );
  },
});

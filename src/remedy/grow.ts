import { giveUp, retry, type Verdict } from "../core/decisions.ts";
import type { AttemptId, JobId } from "../core/jobs.ts";
import type { PolicyContext, RemedyPolicy, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { countTries } from "./attempts.ts";
import { cheapestSize, type Limit, limitThatKilled } from "./sizes.ts";

/** A smaller step than this would too often be killed again. */
const LEAST_GROWTH = 1.5;
/** For a job whose request sets no cap. */
const MOST_UNCAPPED_KILLS = 4;

function atCeiling(limit: Limit, view: View, job: JobId, had: number): Verdict {
  const { noun, unit, capSetting } = limit;
  const cap = view.jobs[limit.cap][job];
  const why =
    cap > 0 && had >= cap
      ? `its cap: raise ${capSetting} to go on`
      : "the most that the cluster gives";
  return giveUp(
    reason(`${noun}-ceiling`, `ran out of ${noun} at {had${unit}}, ${why}`, {
      [`had${unit}`]: had,
    }),
  );
}

/** The verdict on an attempt that a limit killed: `wanted`, as far as the ceiling allows. */
export function growTo(limit: Limit, view: View, attempt: AttemptId, wanted: number): Verdict {
  const { noun, unit, field } = limit;
  const job = view.attempts.job[attempt];
  const had = view.attempts[field][attempt];
  const ceiling = limit.ceiling(view, job);
  if (had >= ceiling) return atCeiling(limit, view, job, had);
  const kills = countTries(view, job, (outcome) => outcome === limit.killOutcome);
  if (view.jobs[limit.asked][job] === 0 && kills > MOST_UNCAPPED_KILLS) {
    return giveUp(reason(`${noun}-ceiling`, `ran out of ${noun} {kills} times`, { kills }));
  }
  const size = Math.min(wanted, ceiling);
  const facts = { [`had${unit}`]: had, [`next${unit}`]: size };
  const wording = `ran out of ${noun} at {had${unit}}`;
  return retry({ [field]: size }, reason(`more-${noun}`, wording, facts));
}

/** A job without a limit was crowded out, or wants more than there is. One rerun tells which. */
function withoutLimit(limit: Limit, view: View, job: JobId): Verdict {
  const { noun, killOutcome } = limit;
  const isFirst = countTries(view, job, (outcome) => outcome === killOutcome) === 1;
  return noun === "memory" && isFirst
    ? retry(
        {},
        reason("crowded-out", "ran out of memory without a limit, perhaps because of others"),
      )
    : giveUp(reason(`${noun}-ceiling`, `ran out of ${noun} with no limit of its own to raise`));
}

function wantedSize(limit: Limit, { view, forecast }: PolicyContext, attempt: AttemptId): number {
  const job = view.attempts.job[attempt];
  const had = view.attempts[limit.field][attempt];
  // A killed attempt shows only that the need is above its limit.
  const size =
    cheapestSize(limit, forecast, job, { above: had, least: had * LEAST_GROWTH }) || 2 * had;
  const ceiling = limit.ceiling(view, job);
  // A last sliver below the ceiling is not worth an attempt of its own.
  return size * LEAST_GROWTH > ceiling ? ceiling : limit.roundUp(size);
}

/** After running out of memory or time, ask for what the forecast says it takes. */
export const grow: RemedyPolicy = (context) => ({
  afterFailure(attempt) {
    const { view } = context;
    const limit = limitThatKilled(view, attempt);
    if (limit === undefined) return undefined;
    if (view.attempts[limit.field][attempt] === 0)
      return withoutLimit(limit, view, view.attempts.job[attempt]);
    return growTo(limit, view, attempt, wantedSize(limit, context, attempt));
  },
});

import type { Fidelity } from "./fidelity.ts";
import type { WaitMeasures } from "./waits.ts";

export const BASELINE: string = "fairshare";

/** What would make Slurm behave like each schedule. One that is not here has no such setting. */
const SLURM_SETTINGS: Readonly<Record<string, string>> = {
  fcfs: "SchedulerType=sched/builtin with PriorityType=priority/basic",
  easy: "PriorityType=priority/basic is the nearest: Slurm reserves for more than the first job",
  conservative: "SchedulerType=sched/backfill with PriorityType=priority/basic",
  ljfs: "a dominant PriorityWeightJobSize with PriorityFavorSmall=NO is the nearest",
  priority: "PriorityWeightQOS, with a QOS for each tier",
};

export interface Advice {
  readonly schedule: string;
  /** Against the baseline. A negative saving is a loss. */
  readonly waitSavedSeconds: number;
  readonly slowdownSaved: number;
  /** `better` and `worse` are beyond the baseline's own error; `mixed` is some of each. */
  readonly verdict: "better" | "worse" | "mixed" | "within-error";
  /** Null if Slurm has none. */
  readonly slurmSetting: string | null;
}

export interface Recommendation {
  /** Null if no schedule beats the baseline by more than the baseline's error. */
  readonly schedule: string | null;
  readonly advice: Advice[];
}

interface Rival extends WaitMeasures {
  readonly schedule: string;
}

function adviceOn(rival: Rival, baseline: WaitMeasures, fidelity: Fidelity): Advice {
  const waitSavedSeconds = baseline.meanWaitSeconds - rival.meanWaitSeconds;
  const slowdownSaved = baseline.meanBoundedSlowdown - rival.meanBoundedSlowdown;
  const { waitErrorSeconds, slowdownError } = fidelity;
  const gains = waitSavedSeconds > waitErrorSeconds || slowdownSaved > slowdownError;
  const loses = -waitSavedSeconds > waitErrorSeconds || -slowdownSaved > slowdownError;
  // A gain in the mean is no reason to recommend starving someone.
  const starves = rival.longestWaitSeconds > 2 * baseline.longestWaitSeconds;
  const ifGains = loses || starves ? "mixed" : "better";
  return {
    schedule: rival.schedule,
    waitSavedSeconds,
    slowdownSaved,
    verdict: gains ? ifGains : loses ? "worse" : "within-error",
    slurmSetting: SLURM_SETTINGS[rival.schedule] ?? null,
  };
}

/** Judges each rival against the baseline, and takes no difference within its error seriously. */
export function recommend(
  policies: readonly Rival[],
  fidelity: Fidelity,
): Recommendation | undefined {
  const baseline = policies.find(({ schedule }) => schedule === BASELINE);
  if (baseline === undefined || policies.length === 1) return undefined;
  const advice = policies
    .filter((policy) => policy !== baseline)
    .map((rival) => adviceOn(rival, baseline, fidelity));
  const [best] = advice
    .filter(({ verdict }) => verdict === "better")
    .sort((one, other) => other.slowdownSaved - one.slowdownSaved);
  return { schedule: best?.schedule ?? null, advice };
}

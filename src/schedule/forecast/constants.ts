import { HOUR, MINUTE } from "../../core/units.ts";

/** One set for every cluster, chosen on the logs of `npm run bench -- tune-forecast`. */
export const CONSTANTS = {
  /** A second of any job's wait counts at least as much as that of a job of this length. */
  plainWaitSeconds: 7 * HOUR,
  /** A job ranks by its worth, over its size and over its mean run time to this power. */
  lengthPower: 0.88,
  /** A job's worth doubles at this lateness, and grows by its cube. */
  ageingLateness: 0.36,
  /** The first of a burst to start teaches us about all: it counts as their number to this power. */
  scoutPower: 0.27,
  /** Patience is this share of the longest ideal backlog, and this share of a long run. */
  patientBacklogs: 1,
  patientRuns: 0.72,
  /** Emptying the whole cluster for one job is expected to take this share of the longest run. */
  drainRuns: 0.88,
  /** The quantile of its run time at which a running job is expected to end. */
  endQuantile: 0.8,
  /** From this lateness of the blocked job, one that starts beside it counts until its limit. */
  waryLateness: 0.55,
  /** Once an overdue job has been first for this share of patience, nothing may delay it at all. */
  lastPatience: 0.5,
  /** A job that may not pass is expected to wait this long beyond the blocked job's start. */
  nextChanceSeconds: 25 * MINUTE,
  /** What a second's delay to the blocked job costs, as a multiple of its worth. */
  delayCost: 0.22,
  /** On top of that, what it costs once that job is overdue or on the critical path. */
  urgentDelayCost: 0.013,
  /** What a second of the whole cluster is worth, when it would otherwise stand idle. */
  idleCost: 1.2e-3,
  /** Recent arrivals are remembered for about this long, and expected to go on for that long. */
  crowdMemorySeconds: 95 * MINUTE,
  crowdSpanSeconds: 4 * HOUR,
  /** What it costs to shut out those to come, as a share of their worth; and to keep room idle. */
  crowdCost: 0.063,
  crowdIdleCost: 5e-4,
};

export type Constants = Readonly<typeof CONSTANTS>;

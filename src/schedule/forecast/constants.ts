import { HOUR, MINUTE } from "../../core/units.ts";

/** One set for every cluster, from `npm run bench -- tune-forecast`. */
export const CONSTANTS = {
  /** A second of any job's wait counts at least as much as that of a job of this length. */
  plainWaitSeconds: 10 * HOUR,
  /** A job ranks by its worth, over its size and its mean run time to these powers. */
  sizePower: 1,
  lengthPower: 0.6,
  /** A job's worth doubles after this long, and grows from there by this power of its wait. */
  ageingSeconds: 12 * HOUR,
  ageingPower: 3,
  /** The first of a burst to start teaches us about all: it counts as their number to this power. */
  scoutPower: 0.3,
  /** A job is overdue after these shares of the longest backlog and the longest run so far. */
  overdueBacklogs: 0.5,
  overdueRuns: 0.35,
  /** The quantile of its run time at which a running job is expected to end. */
  endQuantile: 0.5,
  /** A job that may not pass is expected to wait this long beyond the blocked job's start. */
  nextChanceSeconds: 30 * MINUTE,
  /** What a second's delay to the blocked job costs, as a multiple of its worth. */
  delayCost: 0.2,
  /** The same for one that is overdue or on the critical path, on top of that. */
  urgentDelayCost: 3e-3,
  urgentPower: 4,
  /** What a second of the whole cluster is worth, when it would otherwise stand idle. */
  idleCost: 1e-3,
  crowdCost: 0.05,
  crowdHeads: 1,
  crowdSpan: 2 * HOUR,
  crowdMemory: 2 * HOUR,
  crowdIdle: 1e-3,
  general: 1,
};

export type Constants = Readonly<typeof CONSTANTS>;

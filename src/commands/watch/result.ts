import type { Outcome } from "../../core/outcome.ts";

export const ACTIONS = ["requeue", "drain", "stop"] as const;
export type ActionName = (typeof ACTIONS)[number];

export const FINDING_KINDS = [
  "at-risk",
  "doomed",
  "out-of-memory",
  "repeated-failure",
  "suspect-node",
] as const;

export const ACTION_RESULTS = ["would", "done", "warned", "withheld", "failed"] as const;

/** One line of the log: something seen, and perhaps what was done about it. */
export interface WatchFinding {
  /** Unix seconds. */
  at: number;
  kind: (typeof FINDING_KINDS)[number];
  /** The whole finding as a sentence or two. */
  text: string;
  /** Slurm's id of the job, or of the first of several. */
  job?: string;
  jobCount?: number;
  user?: string;
  node?: string;
  failureChance?: number;
  action?: ActionName;
  /** `withheld` is for a cap, an exemption, the off switch, or something that a person did. */
  result?: (typeof ACTION_RESULTS)[number];
}

/** How the cluster stands, and what the watch has counted since it began. */
export interface WatchSummary {
  /** The actions that are carried out, and not only shown. */
  acting: ActionName[];
  isSwitchedOff: boolean;
  /** When Slurm last answered, in Unix seconds. */
  polledAt: number;
  failedPolls: number;
  waiting: number;
  running: number;
  /** Jobs that wait or run, and whose forecast at submission reached the `risk`. */
  atRisk: number;
  forecasts: number;
  /** The sum of those forecasts' chances of failure. */
  expectedFailures: number;
  ended: Partial<Record<Outcome, { attempts: number; cpuSeconds: number }>>;
  suspectNodes: string[];
}

export interface WatchResult extends WatchSummary {
  /** The latest, oldest first. */
  findings: WatchFinding[];
}

import type { Outcome } from "../../core/outcome.ts";
import type { Reading } from "../load-history.ts";

export interface FailureScores {
  /** The share of attempts on the wrong side of one half, and its two parts. */
  errorShare: number;
  falseAlarmShare: number;
  missedShare: number;
  /** Null when all attempts ended alike. */
  auc: number | null;
  brier: number;
  /** The mean gap between a forecast chance and the share that failed, over `calibration`. */
  calibrationError: number;
  calibration: { chance: number; failingShare: number; attempts: number }[];
  /** Points of [share of completions flagged, share of failures flagged]. */
  roc: [number, number][];
  /** For each period of `Evaluation.periods`; null where no attempt was submitted. */
  errorByPeriod: (number | null)[];
  falseAlarmsByPeriod: (number | null)[];
}

/** Over the attempts that did not complete. */
export interface CauseScores {
  rightShare: number;
  outcomes: Outcome[];
  /** By true outcome, then by the one forecast. */
  confusion: number[][];
}

export interface RunTimeScores {
  /** The median ratio of the longer of forecast and truth to the shorter, each plus a second. */
  typicalFactor: number;
  meanErrorSeconds: number;
  /** The share that fell between the forecast's 10th and 90th percentiles. */
  inRangeShare: number;
}

/** Over the completed attempts with a known request and peak. */
export interface MemoryScores {
  attempts: number;
  wastedGibHours: number;
  ranOutShare: number;
}

export interface Scores {
  /** The model's name, `last` or `constant`. */
  name: string;
  failure: FailureScores;
  cause: CauseScores | null;
  runTime: RunTimeScores | null;
  /** The constant forecast grants what was requested. */
  memory: MemoryScores | null;
}

export type SavedResource = "time" | "cpu" | "memory" | "disk" | "gpu";

/** What a rule for stopping jobs would have done. Shares of time are of all scored run time. */
export interface Savings {
  stops: number;
  /** Time saved on attempts that would not have completed, less time thrown away in wrong stops. */
  netShare: number;
  savedShareByOutcome: Partial<Record<Outcome, number>>;
  thrownAwayShare: number;
  /** Stops of attempts that completed or that outlive the history, as a share of scored attempts. */
  wrongShare: number;
  /** The same for each period of `Evaluation.periods`, of the attempts submitted in it. */
  wrongShareByPeriod: (number | null)[];
  /** How many of those outlive the history. */
  unfinishedStops: number;
  /** The whole run time of completed attempts that were stopped, as a share of all that completed. */
  usefulLostShare: number;
  /** The paper's measure, which counts the rest of a wrongly stopped job as saved. */
  cutShareByResource: Partial<Record<SavedResource, number>>;
}

export interface RemedyScores {
  /** The budget of wrong stops, as a share of jobs. */
  wrongShare: number;
  stop: Savings;
  grace: Savings;
  /** Stopping every job at the one age that nets most, chosen with hindsight and with no budget. */
  fixedAge: (Savings & { ageSeconds: number }) | null;
  /** Each fixed grace period, for the jobs that were forecast to fail at submission. */
  graceSweep: (Savings & { graceSeconds: number })[];
}

/** One combination of a sweep, with the model speaking alone. */
export interface SweepPoint {
  model: string;
  features: string[] | null;
  windowSeconds: number | null;
  errorShare: number;
  auc: number | null;
  brier: number;
}

export interface Evaluation {
  model: string;
  seed: number;
  /** Attempts submitted from this time on were scored. */
  from: number;
  hasDates: boolean;
  learnedFrom: number;
  scored: number;
  failingShare: number;
  /** The edges of the periods, days or hours, by which errors are given. */
  periods: number[];
  /** The model, then the baselines. */
  scores: Scores[];
  remedies: RemedyScores;
  sweep: SweepPoint[];
  notes: string[];
  reading: Reading;
}

import type { Outcome } from "../../core/outcome.ts";

/** The 10th, 50th and 90th percentiles. */
export interface Range {
  low: number;
  median: number;
  high: number;
}

/** Null: none is named, or none is advised. */
export interface Limits {
  memoryBytes: number | null;
  limitSeconds: number | null;
}

/** The forecast for the jobs of a batch that share a name and a request. */
export interface JobForecast {
  name: string;
  /** Where the first of them was written: `jobs.yaml:14`. */
  place: string;
  jobs: string[];
  /** The chance that an attempt ends in anything but `completed`. */
  failureChance: number;
  /** How it most likely ends, if it does not complete. */
  cause: Outcome;
  reasons: string[];
  /** How many ended attempts of similar jobs stand behind the ranges. */
  evidence: number;
  runSeconds: Range | null;
  memoryBytes: Range | null;
  asked: Limits;
  advised: Limits;
  /** The advice as lines for the user's file: `memory: 6G`, or `#SBATCH --mem=6G`. */
  advice: string[];
}

export interface Prediction {
  model: string;
  /** How many attempts were learned from: all, unless a history is long. */
  learnedFrom: number;
  jobs: number;
  expectedFailures: number;
  /** Those with the most expected failures come first. */
  forecasts: JobForecast[];
  notes: string[];
}

import type { Scenario } from "../../backend/simulated/scenario.ts";
import type { Reading } from "../load-history.ts";
import type { Fidelity } from "./fidelity.ts";
import type { Site } from "./infer-cluster.ts";
import type { Period } from "./period.ts";
import type { Recommendation } from "./recommendation.ts";
import type { RemedyComparison, RemedyOptions } from "./remedies/index.ts";
import type { LeftOut } from "./simulate.ts";
import type { Breakdown, Measures, Trial } from "./trial.ts";

export type ScenarioSummary = Omit<Scenario, "faultTrace"> & { readonly tracedOutages?: number };

export interface ClusterSummary {
  readonly source: Site["source"];
  /** 1 for a pool. */
  readonly nodes: number;
  readonly cpus: number;
  /** Absent where it is not counted. */
  readonly memoryBytes?: number;
  readonly gpus?: number;
  readonly partitions: { readonly name: string; readonly nodes: number; readonly cpus: number }[];
}

/** One schedule with one remedy. Measures are means over the seeds; the breakdown is the first's. */
export interface PolicyResult extends Measures, Breakdown {
  readonly schedule: string;
  readonly remedy: string;
  readonly trials: Omit<Trial, "breakdown" | "fidelity" | "leftOut">[];
}

export interface ReplayResult {
  /** With the settings, these are enough to tell whether two results should be the same. */
  readonly version: string;
  readonly inputHash: string;
  readonly settings: {
    readonly seeds: number[];
    readonly period: Period;
    readonly scenario: ScenarioSummary;
    readonly budget?: RemedyOptions["budget"];
    readonly parameters: Readonly<Record<string, string>>;
    readonly model?: string;
    readonly agent?: string;
  };
  readonly hasDates: boolean;
  readonly cluster: ClusterSummary;
  /** How far `fairshare` is from the recorded waits, where the two can be compared. */
  readonly baseline?: Fidelity;
  readonly policies: PolicyResult[];
  readonly recommendation?: Recommendation;
  /** Where there are remedies or faults: what each policy completed, lost and spent. */
  readonly remedies?: RemedyComparison;
  readonly leftOut: LeftOut[];
  /** What was assumed, and what follows from it. */
  readonly notes: string[];
  /** Absent for a history that was given as a table. */
  readonly reading?: Reading;
}

import type { Scenario } from "../../backend/simulated/scenario.ts";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { loadRemedy, loadSchedule } from "../policies.ts";
import { type Fidelity, fidelityOf } from "./fidelity.ts";
import { forecasterFor } from "./forecaster.ts";
import { jobsWithin, type Period } from "./period.ts";
import { type Losses, lossesOf, type RemedyOptions } from "./remedies/index.ts";
import { type LeftOut, Simulation } from "./simulate.ts";
import { spanOf, type Timeline, timelineOf, type Usage, usageOf } from "./usage.ts";
import { WaitDistribution, type WaitShare } from "./wait-distribution.ts";
import { groupWaits, type SizeGroup, type UserGroup } from "./wait-groups.ts";
import { sampleOf, type WaitMeasures } from "./waits.ts";

/** What all the trials of a replay have in common. It is plain data, so that it can cross threads. */
export interface Study {
  readonly nodes: readonly NodeSpec[];
  readonly period: Period;
  readonly scenario: Scenario;
  readonly parameters: Readonly<Record<string, string>>;
  readonly agent?: string;
  readonly model?: string;
  readonly budget?: RemedyOptions["budget"];
  readonly drawsTimeline: boolean;
  readonly countsLosses: boolean;
  readonly savesAttempts?: boolean;
}

/** One pair of policies under one seed. */
export interface TrialPlan {
  readonly schedule: string;
  readonly remedy: string;
  readonly seed: number;
  /** Whether to compare its waits with the recorded ones. */
  readonly isBaseline: boolean;
}

export interface Measures extends WaitMeasures, Usage {
  readonly p99WaitSeconds: number;
  /** Scored jobs that did not start: too large, behind one that failed, or held back for ever. */
  readonly neverStarted: number;
}

export interface Breakdown {
  readonly bySize: SizeGroup[];
  readonly byUser: UserGroup[];
  readonly waitShares: WaitShare[];
  readonly timeline?: Timeline;
}

export interface Trial {
  readonly seed: number;
  readonly measures: Measures;
  readonly breakdown: Breakdown;
  readonly fidelity?: Fidelity;
  readonly losses?: Losses;
  readonly leftOut: LeftOut[];
}

export async function simulate(
  history: History,
  study: Study,
  plan: TrialPlan,
): Promise<Simulation> {
  const { nodes, scenario, parameters, budget, agent } = study;
  return new Simulation({
    history,
    nodes,
    scenario,
    parameters,
    budget,
    seed: plan.seed,
    forgetsPlacements: !study.savesAttempts,
    schedule: await loadSchedule(plan.schedule, { agent }),
    remedy: await loadRemedy(plan.remedy),
    forecaster: await forecasterFor({ ...study, ...plan }),
  });
}

/** Measures a simulation that has run to its end. */
export function measure(
  simulation: Simulation,
  history: History,
  study: Study,
  plan: TrialPlan,
): Trial {
  const { view } = simulation.engine;
  const rowOf = (job: number): number => simulation.rowOf(job);
  const [firstJob, endJob] = jobsWithin(study.period, history, rowOf, view.jobs.count);
  const sample = sampleOf(view, firstJob, endJob, history.after.labels.size > 1);
  const { all, bySize, byUser } = groupWaits(view, sample);
  const { leftOut } = simulation;
  if (all.jobs === 0) throw nothingToScore(view.jobs.count > 0 && firstJob === endJob, leftOut);

  const distribution = new WaitDistribution(sample.waitSeconds);
  const span = spanOf(view, sample);
  return {
    seed: plan.seed,
    measures: {
      ...all,
      p99WaitSeconds: distribution.quantile(0.99),
      ...usageOf(view, span),
      neverStarted: endJob - firstJob - all.jobs,
    },
    breakdown: {
      bySize,
      byUser,
      waitShares: distribution.shares(),
      timeline: study.drawsTimeline ? timelineOf(view, sample, span) : undefined,
    },
    fidelity: plan.isBaseline ? fidelityOf(history, rowOf, sample) : undefined,
    losses: study.countsLosses ? lossesOf(simulation, firstJob, endJob) : undefined,
    leftOut,
  };
}

function nothingToScore(isPeriodEmpty: boolean, leftOut: readonly LeftOut[]): InputError {
  if (isPeriodEmpty) return new InputError("No job arrived between --from and --to. Widen them.");
  const causes = leftOut.map(({ count, reason }) => `${count} ${reason}`).join("; ");
  return new InputError(
    `No job could be replayed${causes && ` (${causes})`}. ` +
      "A replay needs jobs that ran, and a capacity that holds them.",
  );
}

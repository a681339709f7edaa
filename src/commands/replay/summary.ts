import { type Scenario, stage } from "../../backend/simulated/scenario.ts";
import type { History } from "../../core/history.ts";
import { totalOf } from "../capacity.ts";
import type { Site } from "./infer-cluster.ts";
import type { ClusterSummary, PolicyResult, ScenarioSummary } from "./result.ts";
import type { Measures, Trial, TrialPlan } from "./trial.ts";

function meanMeasures(trials: readonly Trial[]): Measures {
  const meanOf = (name: keyof Measures): number =>
    trials.reduce((sum, { measures }) => sum + (measures[name] ?? 0), 0) / trials.length;
  const given = Object.entries(trials[0].measures).filter(([, value]) => value !== undefined);
  const means = given.map(([name]) => [name, meanOf(name as keyof Measures)]);
  return Object.fromEntries(means);
}

export function policyResult(
  { schedule, remedy }: Pick<TrialPlan, "schedule" | "remedy">,
  trials: readonly Trial[],
): PolicyResult {
  return {
    schedule,
    remedy,
    ...meanMeasures(trials),
    trials: trials.map(({ breakdown, fidelity, leftOut, ...kept }) => kept),
    ...trials[0].breakdown,
  };
}

/** A fault trace may hold any number of outages, so a result only counts them. */
export function scenarioSummary({ faultTrace, ...settings }: Scenario): ScenarioSummary {
  return { ...settings, tracedOutages: faultTrace?.outages.length };
}

export function clusterSummary({ nodes: given, source }: Site, scenario: Scenario): ClusterSummary {
  const [, nodes] = stage(scenario, given);
  const { cpus, memoryBytes, gpus } = totalOf(nodes);
  const ifCounted = (amount: number): number | undefined =>
    amount < Infinity ? amount : undefined;
  const names = new Set(nodes.flatMap((node) => node.partitions ?? []));
  return {
    source,
    nodes: nodes.length,
    cpus,
    memoryBytes: ifCounted(memoryBytes),
    gpus: ifCounted(gpus),
    partitions: Array.from(names, (name) => {
      const members = nodes.filter((node) => node.partitions?.includes(name));
      return { name, nodes: members.length, cpus: totalOf(members).cpus };
    }),
  };
}

function shareWhere(history: History, isSo: (row: number) => boolean): number {
  let count = 0;
  for (let row = 0; row < history.length; row++) if (isSo(row)) count++;
  return count / history.length;
}

/** `saved` is the trial whose attempts were written, if there were others. */
export function notesOn(history: History, site: Site, saved?: TrialPlan): string[] {
  const { limitSeconds, submit, eligible } = history;
  const notes: string[] = [];
  if (site.source === "peak" || site.source === "by-node") {
    notes.push(
      "The capacity is the most that these jobs ever held at once. If the cluster was larger, " +
        "or ran other jobs too, describe it with --cluster or --cpus.",
    );
  }
  if (shareWhere(history, (row) => !(limitSeconds[row] > 0)) > 0.5) {
    notes.push("Most jobs have no time limit, so schedules that go by limits can do little.");
  }
  if (
    shareWhere(history, (row) => Number.isNaN(submit[row]) && Number.isNaN(eligible[row])) > 0.5
  ) {
    notes.push("Most jobs have no time of submission, so they arrive when they really started.");
  }
  if (saved !== undefined) {
    const { schedule, remedy, seed } = saved;
    notes.push(`The attempts written are those of ${schedule}, remedy ${remedy}, seed ${seed}.`);
  }
  return notes;
}

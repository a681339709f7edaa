// A replay's sentences, for the terminal and the page alike.
import type { Advice, Fidelity, PolicyResult, ReplayResult } from "../../commands/replay/index.ts";
import { formatDuration, formatSize } from "../../core/units.ts";
import { formatMoment, formatNumber } from "../numbers.ts";
import { counted, formatCount } from "../terminal.ts";

const SOURCES: Readonly<Record<ReplayResult["cluster"]["source"], string>> = {
  given: "as given",
  stated: "as the history states",
  "by-node": "inferred from where jobs ran",
  peak: "inferred from the most in use at once",
};

export const VERDICTS: Readonly<Record<Advice["verdict"], string>> = {
  better: "better",
  worse: "worse",
  mixed: "a trade-off",
  "within-error": "within the error",
};

/** A policy by whatever sets it apart from the others of this replay. */
export function policyName({ policies }: ReplayResult, { schedule, remedy }: PolicyResult): string {
  if (policies.every((policy) => policy.remedy === "none")) return schedule;
  const hasOneSchedule = policies.every((policy) => policy.schedule === schedule);
  return hasOneSchedule && policies.length > 1 ? remedy : `${schedule} with ${remedy}`;
}

export function clusterWords({ cluster }: ReplayResult): string {
  const { nodes, cpus, memoryBytes, gpus, partitions, source } = cluster;
  const amounts = [
    `${formatNumber(cpus)} CPU${cpus === 1 ? "" : "s"}`,
    ...(memoryBytes === undefined ? [] : [`${formatSize(memoryBytes)} of memory`]),
    ...(gpus ? [counted(gpus, "GPU")] : []),
  ].join(", ");
  const divided = partitions.length > 1 ? ` in ${counted(partitions.length, "partition")}` : "";
  const shape = nodes === 1 ? "a pool of" : `${counted(nodes, "node")}${divided} with`;
  return `${shape} ${amounts} (${SOURCES[source]})`;
}

export function summaryLine(result: ReplayResult): string {
  const { period, seeds } = result.settings;
  const moment = (time: number): string =>
    result.hasDates ? formatMoment(time) : `second ${formatCount(time)}`;
  const from = period.from === undefined ? "" : ` from ${moment(period.from)}`;
  const to = period.to === undefined ? "" : ` until ${moment(period.to)}`;
  const means = seeds.length > 1 ? ` Figures are means over ${seeds.length} seeds.` : "";
  return `${counted(result.policies[0].jobs, "job")}${from}${to} on ${clusterWords(result)}.${means}`;
}

export function fidelitySentence({ periods, waitErrorSeconds, slowdownError }: Fidelity): string {
  const over = periods > 1 ? `Over ${periods} stretches of the history, it` : "It";
  return (
    `The baseline, fairshare, stands for the cluster as it is. ${over} misses the recorded mean ` +
    `wait by ${formatDuration(waitErrorSeconds)} and the bounded slowdown by ` +
    `${formatNumber(slowdownError)}. A smaller difference between schedules counts for nothing.`
  );
}

export function settingSentence({ slurmSetting }: Advice): string {
  return slurmSetting === null ? "Slurm has no setting for it." : `In Slurm: ${slurmSetting}.`;
}

export function recommendationSentence({ recommendation }: ReplayResult): string | undefined {
  if (recommendation === undefined) return undefined;
  const best = recommendation.advice.find(({ schedule }) => schedule === recommendation.schedule);
  return best === undefined
    ? "Change nothing on this evidence: no schedule is plainly better by more than the error."
    : `${best.schedule} beats the baseline by more than its error. ${settingSentence(best)}`;
}

export function noteSentences(result: ReplayResult): string[] {
  const { leftOut, reading, notes, policies } = result;
  const tooLarge = leftOut.find(({ reason }) => reason.startsWith("too large"))?.count ?? 0;
  return [
    ...(reading?.leftOut ?? []).map(
      ({ rows, reason }) => `Left out ${counted(rows, "row")}: ${reason}.`,
    ),
    ...leftOut.map(({ count, reason }) => `Left out ${formatCount(count)}: ${reason}.`),
    ...policies
      .filter(({ neverStarted }) => neverStarted > tooLarge)
      .map(
        (policy) =>
          `Under ${policyName(result, policy)}, ${counted(policy.neverStarted, "job")} never ` +
          "started, and are in none of its figures.",
      ),
    ...notes,
  ];
}

export function seedWords({ settings: { seeds } }: ReplayResult): string {
  return seeds.length === 1 ? `seed ${seeds[0]}` : `seeds ${seeds[0]} to ${seeds.at(-1)}`;
}

// A replay's tables as text, for the terminal and the page alike.
import type {
  Advice,
  Fidelity,
  PolicyResult,
  ReplayResult,
  WaitMeasures,
} from "../../commands/replay/index.ts";
import { formatDuration } from "../../core/units.ts";
import { formatNumber, formatPercent } from "../numbers.ts";
import { formatCount, type TextTable } from "../terminal.ts";
import { policyName, VERDICTS } from "./words.ts";

/** With the range over seeds, where they made a difference. */
function slowdownWords({ meanBoundedSlowdown, trials }: PolicyResult): string {
  const values = trials.map(({ measures }) => measures.meanBoundedSlowdown);
  const [least, most] = [Math.min(...values), Math.max(...values)].map(formatNumber);
  return formatNumber(meanBoundedSlowdown) + (least === most ? "" : ` (${least} to ${most})`);
}

export function policiesTable(result: ReplayResult): TextTable {
  const countsMemory = result.policies[0].memoryUtilisation !== undefined;
  return {
    header: [
      ...["Policy", "Mean wait", "99%", "Longest", "Bounded slowdown", "Slowdown"],
      ...["CPUs used", ...(countsMemory ? ["Memory"] : []), "Span"],
    ],
    rows: result.policies.map((policy) => [
      policyName(result, policy),
      formatDuration(policy.meanWaitSeconds),
      formatDuration(policy.p99WaitSeconds),
      formatDuration(policy.longestWaitSeconds),
      slowdownWords(policy),
      formatNumber(policy.meanSlowdown),
      formatPercent(policy.utilisation),
      ...(countsMemory ? [formatPercent(policy.memoryUtilisation)] : []),
      formatDuration(policy.spanSeconds),
    ]),
  };
}

export function fidelityTable({ recorded, replayed }: Fidelity): TextTable {
  const row = (name: string, measures: WaitMeasures): string[] => [
    name,
    formatDuration(measures.meanWaitSeconds),
    formatDuration(measures.longestWaitSeconds),
    formatNumber(measures.meanBoundedSlowdown),
  ];
  return {
    header: ["", "Mean wait", "Longest", "Bounded slowdown"],
    rows: [row("recorded", recorded), row("fairshare, replayed", replayed)],
  };
}

export function adviceTable(advice: readonly Advice[]): TextTable {
  return {
    header: ["Schedule", "Verdict", "Mean wait saved", "Bounded slowdown saved"],
    textColumns: 2,
    rows: advice.map(({ schedule, verdict, waitSavedSeconds, slowdownSaved }) => [
      schedule,
      VERDICTS[verdict],
      formatDuration(waitSavedSeconds),
      formatNumber(slowdownSaved),
    ]),
  };
}

/** One figure of a group of jobs. */
export type Figure = (group: WaitMeasures) => string;

export const FIGURES: Readonly<Record<"Mean wait" | "Longest wait" | "Bounded slowdown", Figure>> =
  {
    "Mean wait": (group) => formatDuration(group.meanWaitSeconds),
    "Longest wait": (group) => formatDuration(group.longestWaitSeconds),
    "Bounded slowdown": (group) => formatNumber(group.meanBoundedSlowdown),
  };

/** A policy to a row, since there may be many of them and there are few sizes. */
export function sizesTable(result: ReplayResult, figure: Figure): TextTable {
  const sizes = result.policies[0].bySize;
  const range = (most: number): string =>
    most === 1 ? "1 CPU" : `${formatCount(most / 4 + 1)}-${formatCount(most)}`;
  return {
    header: ["Policy", ...sizes.map(({ mostCpus }) => range(mostCpus))],
    rows: [
      ...result.policies.map((policy) => [
        policyName(result, policy),
        ...sizes.map(({ mostCpus }) => {
          const group = policy.bySize.find((other) => other.mostCpus === mostCpus);
          return group ? figure(group) : "";
        }),
      ]),
      ["(jobs)", ...sizes.map(({ jobs }) => formatCount(jobs))],
    ],
  };
}

export function usersTable(result: ReplayResult, figure: Figure, mostUsers: number): TextTable {
  const { policies } = result;
  return {
    header: ["User", "Jobs", ...policies.map((policy) => policyName(result, policy))],
    rows: policies[0].byUser.slice(0, mostUsers).map(({ user, jobs }) => [
      user,
      formatCount(jobs),
      ...policies.map(({ byUser }) => {
        const group = byUser.find((other) => other.user === user);
        return group ? figure(group) : "";
      }),
    ]),
  };
}

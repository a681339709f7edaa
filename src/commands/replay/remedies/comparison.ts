import { type Expense, expenseOf, type Rates } from "../../rates.ts";
import type { Losses } from "./losses.ts";
import { type Pick, pickAmong } from "./pick.ts";

export interface TriedPolicy {
  readonly schedule: string;
  readonly remedy: string;
  readonly trials: readonly { readonly losses?: Losses }[];
}

/** One schedule with one remedy: means over the seeds. */
export interface RemedyResult extends Losses {
  readonly schedule: string;
  readonly remedy: string;
  /** The least and the most that any seed gave. */
  readonly ranges: Record<"completed" | "lostCpuHours", readonly [number, number]>;
  /** Of all that ran, and of the part that was lost or spent on protection. */
  readonly expense: Expense;
  readonly wastedExpense: Expense;
}

export interface RemedyComparison {
  readonly seedCount: number;
  readonly results: RemedyResult[];
  /** Absent if there was no choice. */
  readonly pick?: Pick;
}

/** The mean of each number in records of one shape. A flag holds if it holds in all. */
function meanOf<Shape extends object>(records: readonly Shape[]): Shape {
  const names = new Set(records.flatMap((record) => Object.keys(record)));
  const means = Array.from(names, (name) => {
    const values: unknown[] = records.flatMap((record) => Reflect.get(record, name) ?? []);
    if (typeof values[0] === "boolean") return [name, values.every(Boolean)];
    if (typeof values[0] === "object") return [name, meanOf(values as object[])];
    return [name, (values as number[]).reduce((sum, value) => sum + value, 0) / values.length];
  });
  return Object.fromEntries(means);
}

function resultOf({ schedule, remedy }: TriedPolicy, seeds: Losses[], rates: Rates): RemedyResult {
  const mean = meanOf(seeds);
  const rangeOf = (name: keyof RemedyResult["ranges"]): [number, number] => {
    const values = seeds.map((losses) => losses[name]);
    return [Math.min(...values), Math.max(...values)];
  };
  const wasted = {
    cpuHours: mean.lostCpuHours + mean.protectionCpuHours,
    gpuHours: mean.lostGpuHours + mean.protectionGpuHours,
  };
  return {
    schedule,
    remedy,
    ...mean,
    ranges: { completed: rangeOf("completed"), lostCpuHours: rangeOf("lostCpuHours") },
    expense: expenseOf(mean, rates),
    wastedExpense: expenseOf(wasted, rates),
  };
}

/** Sets the policies of a replay side by side. Nothing if their losses were not measured. */
export function compareRemedies(
  policies: readonly TriedPolicy[],
  rates: Rates = {},
): RemedyComparison | undefined {
  const lossesIn = ({ trials }: TriedPolicy): Losses[] =>
    trials.flatMap(({ losses }) => losses ?? []);
  const measured = policies.filter((policy) => lossesIn(policy).length > 0);
  if (measured.length === 0) return undefined;
  const seeds = measured.map(lossesIn);
  const results = measured.map((policy, index) => resultOf(policy, seeds[index], rates));
  const hasChoice = new Set(measured.map(({ remedy }) => remedy)).size > 1;
  return {
    seedCount: seeds[0].length,
    results,
    pick: hasChoice ? pickAmong(results, seeds) : undefined,
  };
}

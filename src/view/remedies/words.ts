import type { RemedyComparison, RemedyResult } from "../../commands/replay/remedies/index.ts";
import { TIERS } from "../../core/outcome.ts";
import { formatDuration } from "../../core/units.ts";
import { formatNumber, formatPercent } from "../numbers.ts";
import { counted, formatCount } from "../terminal.ts";

export interface Grid {
  readonly title: string;
  readonly header: string[];
  readonly rows: string[][];
}

/** A column is left out if no policy has a value in it. */
type Column = readonly [
  name: string,
  valueIn: (result: RemedyResult) => number | undefined,
  format?: (value: number) => string,
];

const GRIDS: readonly (readonly [title: string, columns: readonly Column[]])[] = [
  [
    "Jobs",
    [
      ["completed", (result) => result.completed, formatCount],
      ["of those that could", (result) => result.completed / result.savable, formatPercent],
      ["saved", (result) => result.saved || undefined, formatCount],
      ["failed attempts", (result) => result.failedAttempts, formatCount],
      ["wrong stops", (result) => result.wrongStops, formatCount],
    ],
  ],
  [
    "CPU hours",
    [
      ["lost", (result) => result.lostCpuHours],
      ["to errors", (result) => result.lostCpuHoursByCause.errors || undefined],
      ["memory", (result) => result.lostCpuHoursByCause.memory || undefined],
      ["time", (result) => result.lostCpuHoursByCause.time || undefined],
      ["interruptions", (result) => result.lostCpuHoursByCause.interruptions || undefined],
      ["stops", (result) => result.lostCpuHoursByCause.stops || undefined],
      ["protection", (result) => result.protectionCpuHours],
      ["cancelled", (result) => result.cancelledCpuHours || undefined],
      ["in all", (result) => result.cpuHours],
    ],
  ],
  [
    "Mean delay",
    TIERS.toReversed().map((tier) => [
      tier,
      (result) => result.delaySecondsByTier[tier],
      formatDuration,
    ]),
  ],
  [
    "Resources",
    [
      ["GiB hours held", (result) => result.heldGibHours || undefined],
      ["unused", (result) => result.unusedGibHours || undefined],
      ["GPU hours lost", (result) => result.lostGpuHours || undefined],
      ["cost", (result) => result.expense.cost],
      ["wasted", (result) => result.wastedExpense.cost],
      ["kWh", (result) => result.expense.energyKwh],
      ["kWh wasted", (result) => result.wastedExpense.energyKwh],
    ],
  ],
];

/** A policy goes by its remedy alone, unless schedules differ too. */
export function namesOf({ results }: RemedyComparison): string[] {
  const hasSchedules = results.some(({ schedule }) => schedule !== results[0].schedule);
  return results.map(({ schedule, remedy }) => (hasSchedules ? `${remedy} (${schedule})` : remedy));
}

function rangeGrid(comparison: RemedyComparison): Grid {
  const names = namesOf(comparison);
  const span = (ends: readonly number[]): string =>
    ends.map((end) => formatNumber(end)).join(" to ");
  return {
    title: `Range over ${comparison.seedCount} seeds`,
    header: ["completed", "CPU hours lost"],
    rows: comparison.results.map(({ ranges }, index) => [
      names[index],
      span(ranges.completed),
      span(ranges.lostCpuHours),
    ]),
  };
}

/** The tables of a comparison. Each row begins with a policy's name, which the header leaves out. */
export function gridsOf(comparison: RemedyComparison): Grid[] {
  const { results, seedCount } = comparison;
  const names = namesOf(comparison);
  const grids = GRIDS.flatMap(([title, all]): Grid[] => {
    const columns = all.filter(([, valueIn]) =>
      results.some((result) => Number.isFinite(valueIn(result))),
    );
    const rows = results.map((result, index) => [
      names[index],
      ...columns.map(([, valueIn, format = formatNumber]) => format(valueIn(result) ?? 0)),
    ]);
    return columns.length === 0 ? [] : [{ title, header: columns.map(([name]) => name), rows }];
  });
  const isDrawn = results.some(({ isExact }) => !isExact);
  return isDrawn && seedCount > 1 ? [...grids, rangeGrid(comparison)] : grids;
}

export function pickWords(comparison: RemedyComparison): string | undefined {
  const { pick, seedCount } = comparison;
  if (pick === undefined) return undefined;
  const names = namesOf(comparison);
  const equals = pick.tiedWith.map((index) => names[index]).join(", ");
  const won = `best under ${pick.seedsWon} of ${counted(seedCount, "seed")}`;
  const sureness = {
    exact: "Nothing was drawn, so no seed would change that.",
    sure: `That is sure: it was ${won}.`,
    likely: `That is likely: it was ${won}.`,
    unsure: `That is unsure: it was ${won}. Try --seeds ${Math.max(10, 3 * seedCount)}.`,
  }[pick.confidence];
  return `Pick ${names[pick.index]}${equals && ` (just as good: ${equals})`}. ${sureness}`;
}

/** Which figures are exact, and which rest on a draw. */
export function basisWords({ results, seedCount }: RemedyComparison): string {
  if (results.every(({ isExact }) => isExact)) return "These figures follow from the record alone.";
  const drawn = Math.max(...results.map(({ drawnAttempts }) => drawnAttempts));
  const basis =
    drawn > 0
      ? `seeded draws, among them the true needs behind up to ${counted(Math.ceil(drawn), "attempt")}`
      : "the scenario's seeded draws";
  return seedCount > 1
    ? `These figures are means over ${seedCount} seeds, and rest on ${basis}.`
    : `These figures rest on ${basis}. --seeds 10 shows their range.`;
}

import type { Losses } from "./losses.ts";

/** Figures within this share of the best one are as good as it. */
const CLOSE = 0.01;
/** By chance alone, the worse of two would win so many seeds in a row less than one time in 20. */
const SEEDS_TO_BE_SURE = 5;
const SEEDS_TO_BE_LIKELY = 3;
const LIKELY_SHARE = 0.7;

export interface Pick {
  readonly schedule: string;
  readonly remedy: string;
  /** Its place among the results, and the places of those that did just as well. */
  readonly index: number;
  readonly tiedWith: number[];
  /** Under how many seeds, each judged alone, it is among the best. */
  readonly seedsWon: number;
  /** `exact` if nothing was drawn, so that another seed would say the same. */
  readonly confidence: "exact" | "sure" | "likely" | "unsure";
}

/** Each test keeps the contenders that are close to the least, and the next decides among those. */
const TESTS: readonly ((losses: Losses) => number)[] = [
  ({ completed }) => 1 / (1 + completed),
  (losses) => losses.lostCpuHours + losses.protectionCpuHours + losses.undoneCpuHours,
  ({ delaySecondsByTier: { critical = 0, high = 0 } }) => critical + high,
];

function bestOf(contenders: readonly Losses[]): number[] {
  let places = [...contenders.keys()];
  for (const costOf of TESTS) {
    const least = Math.min(...places.map((place) => costOf(contenders[place])));
    places = places.filter((place) => costOf(contenders[place]) <= least * (1 + CLOSE));
  }
  return places;
}

function confidenceOf(seedsWon: number, seedCount: number): Pick["confidence"] {
  if (seedsWon === seedCount && seedCount >= SEEDS_TO_BE_SURE) return "sure";
  const isLikely = seedCount >= SEEDS_TO_BE_LIKELY && seedsWon >= LIKELY_SHARE * seedCount;
  return isLikely ? "likely" : "unsure";
}

/**
 * Of the policies that complete most, the one that wastes least, counting work left undone; of
 * equals, the one that delays urgent jobs least. `seeds` has each policy's losses by seed.
 */
export function pickAmong(
  means: readonly (Losses & { schedule: string; remedy: string })[],
  seeds: readonly (readonly Losses[])[],
): Pick {
  const [index, ...tiedWith] = bestOf(means).sort(
    (one, other) => means[other].completed - means[one].completed,
  );
  const { schedule, remedy } = means[index];
  const seedsWon = seeds[index].filter((_, seed) =>
    bestOf(seeds.map((losses) => losses[seed])).includes(index),
  ).length;
  const isExact = means.every((mean) => mean.isExact);
  const confidence = isExact ? "exact" : confidenceOf(seedsWon, seeds[index].length);
  return { schedule, remedy, index, tiedWith, seedsWon, confidence };
}

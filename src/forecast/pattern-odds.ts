import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Group } from "./group.ts";
import type { Shortfall } from "./shortfall.ts";

const PATTERN_LENGTH = 3;
const TWINS_BIT = 2 << PATTERN_LENGTH;
/** The patterns from here on are steps of a chance that was worked out from the job's limits. */
const FIRST_OF_LIMITS = 2 * TWINS_BIT;
const LIMIT_STEPS = 10;
/** A pattern's record fades over about this many jobs. */
const MEMORY_JOBS = 2000;
/** How many jobs' worth of trust the first guess gets. */
const GUESS_WEIGHT = 8;
const USUAL_FAILURE_SHARE = 0.1;

/** How a group's last three attempts ended, as bits behind a leading 1. */
export function patternOf(group: Group, isTwins: boolean): number {
  const leadingBit = 1 << Math.min(PATTERN_LENGTH, group.endedCount);
  return (isTwins ? TWINS_BIT : 0) | leadingBit | (group.failureBits & (leadingBit - 1));
}

/** For a job whose limits are new to its group, so that the group's kills may not apply to it. */
export function patternOfLimits(group: Group, { ofMemory, ofTime, kills }: Shortfall): number {
  const others = group.recentCount - kills;
  const failures = others - group.countOf(OUTCOME_CODES.completed);
  const otherwise = (failures + USUAL_FAILURE_SHARE) / (others + 1);
  const chance = 1 - (1 - ofMemory) * (1 - ofTime) * (1 - otherwise);
  return FIRST_OF_LIMITS + Math.min(LIMIT_STEPS - 1, Math.floor(chance * LIMIT_STEPS));
}

export function isOfLimits(pattern: number): boolean {
  return pattern >= FIRST_OF_LIMITS;
}

/** Before a pattern has been seen: its own share of failures, the latest counting most. */
function firstGuess(pattern: number): number {
  if (isOfLimits(pattern)) return (pattern - FIRST_OF_LIMITS + 0.5) / LIMIT_STEPS;
  let failures = 0.5 * USUAL_FAILURE_SHARE;
  let total = 0.5;
  for (let bits = pattern & ~TWINS_BIT, weight = 1; bits > 1; bits >>= 1, weight *= 0.7) {
    failures += weight * (bits & 1);
    total += weight;
  }
  return failures / total;
}

/** How often each pattern has lately been followed by a failure. */
export class PatternOdds {
  readonly #totals = new Float64Array(FIRST_OF_LIMITS + LIMIT_STEPS).fill(GUESS_WEIGHT);
  readonly #chances = Float64Array.from(this.#totals, (_, pattern) => firstGuess(pattern));

  chance(pattern: number): number {
    return this.#chances[pattern];
  }

  learn(pattern: number, hasFailed: boolean): void {
    if (this.#totals[pattern] < MEMORY_JOBS) this.#totals[pattern]++;
    this.#chances[pattern] += (Number(hasFailed) - this.#chances[pattern]) / this.#totals[pattern];
  }
}

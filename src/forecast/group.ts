import { OUTCOME_CODES } from "../core/outcome.ts";
import { RecentSample, ringWith } from "./recent-sample.ts";

const KEPT_OUTCOMES = 10;
const KEPT_RUN_TIMES = 32;
/** The furthest back that a group remembers. */
export const KEPT_PEAKS: number = 64;

const { completed } = OUTCOME_CODES;

/** How the latest attempts of a group of similar jobs went. */
export class Group {
  endedCount: number = 0;
  /** One bit an attempt, the latest lowest, set if it did not complete. */
  failureBits: number = 0;
  readonly runTimes: RecentSample = new RecentSample(KEPT_RUN_TIMES);
  readonly peaks: RecentSample = new RecentSample(KEPT_PEAKS);
  #outcomes: number[] = [];
  #seconds: number[] = [];

  get recentCount(): number {
    return this.#outcomes.length;
  }

  addOutcome(outcome: number, seconds: number): void {
    const place = this.endedCount++ % KEPT_OUTCOMES;
    this.#seconds = ringWith(this.#seconds, place, seconds);
    this.#outcomes = ringWith(this.#outcomes, place, outcome);
    this.failureBits = (this.failureBits << 1) | (outcome === completed ? 0 : 1);
  }

  /** How the recent attempts that ran longer than this ended. */
  outcomesPast(ageSeconds: number): number[] {
    return this.#outcomes.filter((_, at) => this.#seconds[at] > ageSeconds);
  }

  countOf(outcome: number): number {
    let count = 0;
    for (const recent of this.#outcomes) if (recent === outcome) count++;
    return count;
  }

  /** The commonest recent ending other than `completed`; of equals, the latest. */
  commonestFailure(): number | undefined {
    let commonest: number | undefined;
    let most = 0;
    for (let back = 1; back <= this.recentCount; back++) {
      const outcome = this.#outcomes[(this.endedCount - back) % KEPT_OUTCOMES];
      const count = outcome === completed ? 0 : this.countOf(outcome);
      if (count > most) [commonest, most] = [outcome, count];
    }
    return commonest;
  }
}

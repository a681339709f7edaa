import { OUTCOME_CODES, OUTCOMES } from "../core/outcome.ts";

const DOUBLINGS = 33;

const doublingsOf = (seconds: number): number => 32 - Math.clz32(seconds);

/** How all attempts ended, by how long they ran, to within a factor of two. */
export class Survival {
  readonly #counts = new Float64Array(DOUBLINGS * OUTCOMES.length);

  add(outcome: number, seconds: number): void {
    this.#counts[doublingsOf(seconds) * OUTCOMES.length + outcome]++;
  }

  /** The share of hits among the attempts that reached an age, and one more that completed. */
  sharePast(ageSeconds: number, isHit: (outcome: number) => boolean): number {
    let [hits, total] = [0, 1];
    for (let at = doublingsOf(ageSeconds) * OUTCOMES.length; at < this.#counts.length; at++) {
      if (this.#counts[at] === 0) continue;
      total += this.#counts[at];
      if (isHit(at % OUTCOMES.length)) hits += this.#counts[at];
    }
    return hits / total;
  }

  /** The commonest ending other than `completed`. */
  commonestFailure(): number {
    const totals = new Array(OUTCOMES.length).fill(0);
    for (let at = 0; at < this.#counts.length; at++)
      totals[at % OUTCOMES.length] += this.#counts[at];
    totals[OUTCOME_CODES.completed] = 0;
    const most = Math.max(...totals);
    return most === 0 ? OUTCOME_CODES.failed : totals.indexOf(most);
  }
}

import { DAY } from "../../core/units.ts";
import type { Books } from "./books.ts";
import { codeSet } from "./verdicts.ts";
import type { Workloads } from "./workloads.ts";

/** The endings that a bad node can cause, and those that show a node to have done its part. */
export const IS_FAULT: Uint8Array = codeSet(["failed", "node-failure", "lost"]);
const IS_FAULTLESS = codeSet(["completed", "out-of-memory", "timeout"]);

export const isTrial = (outcomeCode: number): boolean =>
  IS_FAULT[outcomeCode] + IS_FAULTLESS[outcomeCode] > 0;

/** A wider circle's rate counts for this many attempts of the narrower one. */
export const PRIOR_ATTEMPTS: number = 2;
const BURST_GAP_SECONDS = 60;

/**
 * For each attempt, the chance of a fault that its job explains, whatever the node: the rate among
 * the other attempts of its burst of submissions, leaning on those of its workload that day, of its
 * workload, of its owner, and of all. So a broken sweep does not incriminate the node it landed on.
 * Rows for which `counts` is 0 get a chance, but have no say in the rates.
 */
export function faultChances(books: Books, workloads: Workloads, counts: Uint8Array): Float32Array {
  const { order, ofRow } = workloads;
  const { length, outcome } = books.history;
  // Gathered once, so that the five passes below read memory in order.
  const [trials, faults, depths] = [0, 1, 2].map(() => new Uint8Array(length));
  let [lastOwner, lastWorkload, lastMoment] = [-1, -1, NaN];
  for (let at = 0; at < length; at++) {
    const row = order[at];
    const [owner, moment] = [workloads.owner.codes[row], books.moment(row)];
    trials[at] = counts[row];
    faults[at] = counts[row] & IS_FAULT[outcome[row]];
    // How many circles, from the widest, this attempt shares with the one before it.
    if (owner !== lastOwner) depths[at] = 1;
    else if (ofRow[row] !== lastWorkload) depths[at] = 2;
    else if (!(moment - lastMoment > BURST_GAP_SECONDS)) depths[at] = 5;
    else depths[at] = Math.floor(moment / DAY) === Math.floor(lastMoment / DAY) ? 4 : 3;
    lastOwner = owner;
    lastWorkload = ofRow[row];
    lastMoment = moment;
  }

  const chances = new Float32Array(length).fill(0.5);
  for (let circle = 1; circle <= 5; circle++) {
    for (let from = 0, to = 0; from < length; from = to) {
      let [trialCount, faultCount] = [0, 0];
      do {
        trialCount += trials[to];
        faultCount += faults[to];
      } while (++to < length && depths[to] >= circle);
      for (let at = from; at < to; at++) {
        const others = trialCount - trials[at] + PRIOR_ATTEMPTS;
        chances[at] = (faultCount - faults[at] + PRIOR_ATTEMPTS * chances[at]) / others;
      }
    }
  }
  const byRow = new Float32Array(length);
  for (let at = 0; at < length; at++) byRow[order[at]] = chances[at];
  return byRow;
}

/**
 * The chance of `least` or more successes in `trials` of a mean chance `chance`. Trials of unequal
 * chances have a thinner tail, so for them this errs towards "it could be luck".
 */
export function binomialTail(least: number, trials: number, chance: number): number {
  if (least <= trials * chance) return 1;
  let logTerm = least * Math.log(chance) + (trials - least) * Math.log1p(-chance);
  for (let step = 1; step <= least; step++) logTerm += Math.log((trials - least + step) / step);
  let [sum, term] = [0, 1];
  for (let count = least; count <= trials && term > sum * 1e-12; count++) {
    sum += term;
    term *= ((trials - count) / (count + 1)) * (chance / (1 - chance));
  }
  return Math.min(1, Math.exp(logTerm) * sum);
}

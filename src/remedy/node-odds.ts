import { NO_LABEL } from "../core/dictionary.ts";
import { type AttemptId, NONE, type NodeId } from "../core/jobs.ts";
import { addUnder } from "../core/lists.ts";
import type { View } from "../core/policies.ts";

/** No node is suspected for fewer failures in a row than this. */
export const LEAST_FAILURES: number = 3;

const KEPT_OUTCOMES = 8;
/** No job is trusted to fail less often than this, and no sound node to crash under one. */
const LEAST_CHANCE = 0.03;
const CRASH_CHANCE = 0.05;
/** How much likelier a bad node makes it that a job completes once it is moved. */
const PROOF = 10;
/** A running sibling that has outlived the failures counts for half of a completed one. */
const SURVIVOR_WEIGHT = 0.5;
const MOST_SURVIVORS = 16;
/** Jobs without names share only their user, so no number of them says more than this many. */
const MOST_NAMELESS = 4;

/** How the jobs of one user and name have ended. */
export class Kin {
  readonly user: number;
  readonly name: number;
  completed: number = 0;
  failed: number = 0;
  /** Failures of earlier attempts than this are no longer evidence. */
  mootBefore: AttemptId = 0;
  /** Nodes whose streaks look different as these jobs end elsewhere. */
  watchedNodes: Set<NodeId> | undefined;
  /** One bit an ending, the latest lowest, set for a failure. */
  #recent = 0;
  #endsAtWatch = 0;

  constructor(user: number, name: number) {
    this.user = user;
    this.name = name;
  }

  add(hasFailed: boolean): void {
    this.#recent = (this.#recent << 1) | Number(hasFailed);
    if (hasFailed) this.failed++;
    else this.completed++;
  }

  watch(node: NodeId): void {
    this.watchedNodes ??= new Set();
    this.watchedNodes.add(node);
    this.#endsAtWatch = this.completed + this.failed;
  }

  /** Each further ending says less of the watched nodes, so they get a look at each doubling. */
  get hasNews(): boolean {
    const count = this.completed + this.failed - this.#endsAtWatch;
    return count <= KEPT_OUTCOMES || (count & (count - 1)) === 0;
  }

  /** By itself, on a sound node. Errors come in runs, so one makes the next likely. */
  chanceOfFailing(usualChance: number): number {
    const count = Math.min(KEPT_OUTCOMES, this.completed + this.failed);
    let failures = 0;
    for (let back = 0; back < count; back++) failures += (this.#recent >> back) & 1;
    const chance = (failures + 2 * usualChance) / (count + 2);
    return Math.max(chance, this.#recent & 1 ? 0.5 : LEAST_CHANCE);
  }
}

export interface Failure {
  readonly attempt: AttemptId;
  /** The nodes that may be to blame. */
  readonly nodes: readonly NodeId[];
  /** Absent for a crash, which is never the job's doing. */
  readonly kin: Kin | undefined;
  readonly seconds: number;
  /** Its kin's record just before: the chance of an error of its own, and the counts. */
  readonly chance: number;
  readonly completedBefore: number;
  readonly failedBefore: number;
  /** Whether it went into its kin's record. */
  isCounted: boolean;
  /** Whether the job has since completed elsewhere. */
  isProven: boolean;
  /** The node that it has been put down to, and those that it no longer speaks against. */
  blamedOn: NodeId;
  readonly mootOn: NodeId[];
  /** How many streaks hold it. */
  holders: number;
}

/** The case against a node. */
export interface Charge {
  /** How many times likelier its streak is if it is bad than if it is sound. */
  ratio: number;
  failureCount: number;
  /** Attempts of the same kinds that have since completed elsewhere, or outlived these there. */
  elsewhereCount: number;
  isProven: boolean;
  /** An attempt that runs for longer than this has not failed as these did. */
  outlivedSeconds: number;
  /** Whether some attempt that now runs would count, if it lasted that long. */
  mayGrow: boolean;
}

export function isOn({ cluster }: View, attempt: AttemptId, node: NodeId): boolean {
  return cluster.placementOf(attempt).some((slice) => slice.node === node);
}

/**
 * The chance that siblings fail so often in a row by themselves. One broken script fails them all,
 * so beyond the first they are surprising only as far as others do well elsewhere meanwhile.
 */
function chanceOfRun(first: Failure, length: number, failed: number, completed: number): number {
  let chance = Math.max(LEAST_CHANCE, (4 * first.chance + failed) / (4 + failed + completed));
  for (let before = 1; before < length; before++) {
    chance *= (0.3 + failed + before) / (0.6 + failed + before + completed);
  }
  return chance;
}

export function chargeAgainst(
  view: View,
  node: NodeId,
  failures: readonly Failure[],
  runningOf: (kin: Kin) => readonly AttemptId[],
): Charge {
  const charge: Charge = {
    ratio: 1,
    failureCount: 0,
    elsewhereCount: 0,
    isProven: false,
    outlivedSeconds: 0,
    mayGrow: false,
  };
  const byKin = new Map<Kin, Failure[]>();
  for (const failure of failures) {
    const { kin, blamedOn, mootOn } = failure;
    if (mootOn.includes(node) || (blamedOn !== NONE && blamedOn !== node)) continue;
    if (kin !== undefined && failure.attempt < kin.mootBefore) continue;
    charge.failureCount++;
    charge.isProven ||= failure.isProven;
    charge.outlivedSeconds = Math.max(charge.outlivedSeconds, 2 * failure.seconds + 1);
    if (kin === undefined) charge.ratio /= CRASH_CHANCE;
    else addUnder(byKin, kin, failure);
  }
  if (charge.failureCount < LEAST_FAILURES) {
    charge.ratio = 0;
    return charge;
  }

  for (const [kin, run] of byKin) {
    const [first] = run;
    let survivors = 0;
    let isOutlivedHere = false;
    for (const attempt of run.length > 1 ? runningOf(kin) : []) {
      const { start } = view.attempts;
      const isHere = isOn(view, attempt, node);
      if (view.now - start[attempt] < charge.outlivedSeconds) charge.mayGrow ||= !isHere;
      else if (!isHere) survivors++;
      else isOutlivedHere ||= start[attempt] >= start[first.attempt];
    }
    const since = kin.completed - first.completedBefore;
    const completed = Math.min(
      kin.name === NO_LABEL ? MOST_NAMELESS : Infinity,
      since + SURVIVOR_WEIGHT * Math.min(MOST_SURVIVORS, survivors),
    );
    const failedHere = run.filter(({ isCounted }) => isCounted).length;
    const failed = kin.failed - first.failedBefore - failedHere;
    // A sibling that gets as far on this very node shows that the node is not what stops them.
    charge.ratio /= chanceOfRun(first, isOutlivedHere ? 1 : run.length, failed, completed);
    charge.elsewhereCount += since + survivors;
  }
  if (charge.isProven) charge.ratio *= PROOF;
  return charge;
}

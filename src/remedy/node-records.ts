import { AttemptState, Sign } from "../core/attempts.ts";
import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import { KeyIndex } from "../core/key-index.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Observer, View } from "../core/policies.ts";
import { HOUR } from "../core/units.ts";
import { ranSeconds } from "./attempts.ts";
import { type Failure, Kin, LEAST_FAILURES } from "./node-odds.ts";

/** So many of a node's latest failures are weighed. */
const KEPT_FAILURES = 64;
/** A node on which an attempt ran for this long does not fail whatever it gets. */
const LONGEST_TELLING_SECONDS = 12 * HOUR;

/** What a node has done since it last completed an attempt. */
export interface Streak {
  readonly failures: Failure[];
  /** Every attempt that it failed, until the job has moved on. */
  victims: AttemptId[];
}

/** The evidence on each node: what it has failed in a row, and how like jobs fare elsewhere. */
export class NodeRecords implements Observer {
  /** Nodes whose evidence has changed. The reader empties this. */
  readonly stirred: Set<NodeId> = new Set();
  /** Nodes under suspicion. A failure that touches one is put down to it alone. */
  readonly suspects: Set<NodeId> = new Set();
  readonly #view: View;
  readonly #index = new KeyIndex();
  readonly #kins: Kin[] = [];
  readonly #streaks: (Streak | undefined)[] = [];
  readonly #working = new Set<NodeId>();
  /** Each job's latest failure, for as long as some streak holds it. */
  readonly #latest = new Map<JobId, Failure>();
  /** Suspects one of whose jobs has since completed elsewhere. */
  readonly #proven = new Set<NodeId>();
  #nodeEndings = 0;
  #falseAlarms = 0;
  #provenCount = 0;
  #completedCount = 0;
  #failedCount = 0;

  constructor(view: View) {
    this.#view = view;
  }

  streakOn(node: NodeId): Streak | undefined {
    return this.#streaks[node];
  }

  /** The odds that a node is bad before its streak is looked at: as often as nodes here have been. */
  priorOdds(node: NodeId): number {
    const odds = this.#working.has(node)
      ? (this.#provenCount + 1) / (this.#nodeEndings + 200)
      : (this.#provenCount + 0.2) / (this.#working.size + 10);
    // Where errors come in bursts, streaks mislead more than the odds allow for.
    return odds * Math.min(1, (this.#provenCount + 1) / (this.#falseAlarms + 1)) ** 2;
  }

  acquit(node: NodeId): void {
    if (this.suspects.delete(node) && !this.#proven.delete(node)) this.#falseAlarms++;
  }

  /** The running attempts of one user and name, of the first thousand that are live. */
  runningOf(kin: Kin): AttemptId[] {
    const { liveAttempts, attempts, jobs } = this.#view;
    const running: AttemptId[] = [];
    for (let index = Math.min(liveAttempts.length, 1000) - 1; index >= 0; index--) {
      const attempt = liveAttempts[index];
      const job = attempts.job[attempt];
      const isKin = jobs.user[job] === kin.user && jobs.name[job] === kin.name;
      if (isKin && attempts.state[attempt] === AttemptState.running) running.push(attempt);
    }
    return running;
  }

  /** Its rerun has got so much further that the failure was not the job's own. */
  vouchFor(job: JobId): void {
    const failure = this.#latest.get(job);
    if (failure !== undefined && !failure.isProven) this.#prove(failure);
  }

  /** Takes the node's failures off the other nodes that they spanned. */
  blame(node: NodeId): void {
    for (const failure of this.#streaks[node]?.failures ?? []) failure.blamedOn = node;
  }

  /** A person may have mended the job, so how it goes next says nothing of any node. */
  reopened(job: JobId): void {
    const kin = this.#kinOf(job);
    kin.mootBefore = this.#view.attempts.count;
    this.#latest.delete(job);
    for (const node of this.suspects) this.stirred.add(node);
  }

  ended(attempt: AttemptId): void {
    const { attempts, cluster } = this.#view;
    if (cluster.nodes.length === 1 || attempts.node[attempt] === NONE) return;
    const outcome = attempts.outcome[attempt];
    if (outcome === OUTCOME_CODES.completed) this.#completed(attempt);
    else if (ranSeconds(this.#view, attempt) > LONGEST_TELLING_SECONDS) this.#outlasted(attempt);
    else if (outcome === OUTCOME_CODES["node-failure"]) this.#crashed(attempt);
    else if (outcome === OUTCOME_CODES.failed && !(attempts.signs[attempt] & Sign.cannotStart)) {
      this.#failed(attempt);
    }
  }

  #kinOf(job: JobId): Kin {
    const { user, name } = this.#view.jobs;
    const slot = this.#index.begin(user[job]).and(name[job]).intern();
    this.#kins[slot] ??= new Kin(user[job], name[job]);
    return this.#kins[slot];
  }

  #nodesOf(attempt: AttemptId): NodeId[] {
    const nodes = this.#view.cluster.placementOf(attempt).map(({ node }) => node);
    this.#nodeEndings += nodes.length;
    return nodes;
  }

  #completed(attempt: AttemptId): void {
    const { attempts, cluster } = this.#view;
    const job = attempts.job[attempt];
    const kin = this.#kinOf(job);
    const earlier = attempts.previous[attempt] === NONE ? undefined : this.#latest.get(job);
    const placement = cluster.placementOf(attempt);
    this.#completedCount++;
    this.#nodeEndings += placement.length;
    kin.add(false);
    for (const { node } of placement) {
      this.#working.add(node);
      if (this.#streaks[node] !== undefined) this.clear(node);
    }
    if (earlier !== undefined) this.#prove(earlier);
    this.#stirNodesOf(kin);
  }

  clear(node: NodeId): void {
    for (const failure of this.#streaks[node]?.failures ?? []) this.#letGo(failure);
    this.#streaks[node] = undefined;
    if (this.suspects.has(node)) this.stirred.add(node);
  }

  #letGo(failure: Failure): void {
    const job = this.#view.attempts.job[failure.attempt];
    if (--failure.holders === 0 && this.#latest.get(job) === failure) this.#latest.delete(job);
  }

  #prove(failure: Failure): void {
    failure.isProven = true;
    for (const node of failure.nodes) {
      this.stirred.add(node);
      if (!this.suspects.has(node) || this.#proven.has(node)) continue;
      this.#proven.add(node);
      this.#provenCount++;
    }
  }

  /** A rerun that fails this late has failed by itself, so a test of a node is over. */
  #outlasted(attempt: AttemptId): void {
    const earlier = this.#latest.get(this.#view.attempts.job[attempt]);
    if (earlier !== undefined && !earlier.isProven) this.#refute(earlier, []);
  }

  #failed(attempt: AttemptId): void {
    const job = this.#view.attempts.job[attempt];
    const kin = this.#kinOf(job);
    const nodes = this.#nodesOf(attempt);
    const earlier = this.#latest.get(job);
    const isExplained = nodes.some((node) => this.suspects.has(node));
    if (earlier !== undefined && !isExplained) this.#refute(earlier, nodes);
    const usualChance = (this.#failedCount + 1) / (this.#failedCount + this.#completedCount + 10);
    const failure = this.#record(attempt, nodes, kin, kin.chanceOfFailing(usualChance));
    this.#latest.set(job, failure);
    failure.isCounted = !isExplained;
    if (isExplained) return;
    kin.add(true);
    this.#failedCount++;
    this.#stirNodesOf(kin);
  }

  /** The job has failed without those nodes too, so they are not why jobs like it fail. */
  #refute(failure: Failure, nodesNow: readonly NodeId[]): void {
    for (const node of failure.nodes) {
      if (nodesNow.includes(node)) continue;
      for (const alike of this.#streaks[node]?.failures ?? []) {
        if (alike.kin === failure.kin && !alike.isProven) alike.mootOn.push(node);
      }
      if (this.suspects.has(node)) this.stirred.add(node);
    }
  }

  /** One crash ends many attempts, and counts once. */
  #crashed(attempt: AttemptId): void {
    const { start, end } = this.#view.attempts;
    const nodes = this.#nodesOf(attempt).filter((node) => {
      const last = this.#streaks[node]?.failures.findLast(({ kin }) => kin === undefined);
      return last === undefined || start[attempt] >= end[last.attempt];
    });
    // Of several nodes, any could have been the one.
    if (nodes.length === 1 && this.#view.cluster.placementOf(attempt).length === 1) {
      this.#record(attempt, nodes, undefined, NaN);
    }
  }

  #record(attempt: AttemptId, spanned: NodeId[], kin: Kin | undefined, chance: number): Failure {
    const suspects = spanned.filter((node) => this.suspects.has(node));
    const nodes = suspects.length > 0 ? suspects : spanned;
    const failure: Failure = {
      attempt,
      nodes,
      kin,
      chance,
      seconds: ranSeconds(this.#view, attempt),
      completedBefore: kin?.completed ?? 0,
      failedBefore: kin?.failed ?? 0,
      isCounted: false,
      isProven: false,
      blamedOn: NONE,
      mootOn: [],
      holders: nodes.length,
    };
    for (const node of nodes) {
      this.#streaks[node] ??= { failures: [], victims: [] };
      const { failures, victims } = this.#streaks[node];
      if (failures.push(failure) > KEPT_FAILURES) this.#letGo(failures.shift() as Failure);
      if (kin !== undefined) victims.push(attempt);
      if (failures.length < LEAST_FAILURES) continue;
      this.stirred.add(node);
      for (const earlier of failures.slice(-LEAST_FAILURES)) earlier.kin?.watch(node);
    }
    return failure;
  }

  #stirNodesOf(kin: Kin): void {
    const { watchedNodes } = kin;
    if (watchedNodes === undefined || watchedNodes.size === 0 || !kin.hasNews) return;
    for (const node of watchedNodes) {
      if (this.#streaks[node] === undefined || this.#proven.has(node)) watchedNodes.delete(node);
      else this.stirred.add(node);
    }
  }
}

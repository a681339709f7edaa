import { AttemptState } from "../core/attempts.ts";
import { type Proposal, retry, type Verdict } from "../core/decisions.ts";
import { type AttemptId, type JobId, JobState, NONE, type NodeId, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Plan, PolicyContext, Remedy, View } from "../core/policies.ts";
import { type Facts, type Reason, reason } from "../core/reason.ts";
import { MINUTE } from "../core/units.ts";
import { Alarms } from "./alarms.ts";
import { countTries, ranSeconds } from "./attempts.ts";
import { mostRequeues } from "./baselines.ts";
import { type Charge, chargeAgainst, type Failure, isOn, type Kin } from "./node-odds.ts";
import type { NodeRecords, Streak } from "./node-records.ts";

export const BAD_NODE: string = "bad-node";
export const ON_TRIAL: string = "on-trial";
export const LEAVE_NODE: string = "leave-node";
const NODE_CLEARED = "node-cleared";
const WITNESS = "test-node";

/** A node is avoided at even odds, trusted again well below them, and blamed beyond doubt. */
const ODDS = { cleared: 0.2, suspect: 1, sure: 99 } as const;
/** Among nodes that failed together, one with this share of the odds is the culprit. */
const CULPRIT_SHARE = 0.8;
/** Below this chance, avoiding the likeliest of them would be a mere guess. */
const LEAST_CHANCE = 0.2;
/** Failures that took longer than this cost too much to repeat before a test has been made. */
const QUICK_SECONDS = 20 * MINUTE;

const RECORD =
  "{node} has failed {count} attempts in a row, while {elsewhere} like them got further elsewhere";
const SUSPECTED = `${RECORD}: the chance that it is at fault is {chanceShare}`;

interface Case {
  readonly charge: Charge;
  readonly odds: number;
}

/** A failure whose job is rerun as a test, and how many attempts had been made by then. */
interface Witness {
  readonly failure: AttemptId;
  readonly attemptCount: number;
}

interface Finding {
  readonly isSure: boolean;
  readonly outlivedSeconds: number;
  readonly facts: Facts;
}

/**
 * Tells a bad node from a bad job. A node that probably fails whatever it gets is avoided, and one
 * of its jobs is rerun elsewhere as a test. Once there is no doubt, so are all of them.
 */
export class BadNodes implements Remedy {
  readonly #view: View;
  readonly #records: NodeRecords;
  readonly #mostReruns: number;
  readonly #findings = new Map<NodeId, Finding>();
  readonly #witnesses = new Map<NodeId, Witness>();
  /** By node: the newest attempt when it was last let back on trial. */
  readonly #onTrialSince = new Map<NodeId, AttemptId>();
  readonly #excused = new Set<AttemptId>();
  readonly #secondLooks = new Alarms();
  /** What one look at the stirred nodes has worked out so far. */
  readonly #cases = new Map<NodeId, Case>();
  readonly #totals = new Map<Failure, readonly [likeliest: NodeId, odds: number]>();
  readonly #running = new Map<Kin, AttemptId[]>();

  constructor(context: PolicyContext, records: NodeRecords) {
    this.#view = context.view;
    this.#records = records;
    this.#mostReruns = mostRequeues(context);
  }

  /** Whether a failure was put down to a node, and so spends none of the job's `retries`. */
  isExcused(attempt: AttemptId): boolean {
    return this.#excused.has(attempt);
  }

  committed(decision: Proposal): void {
    const { jobs, attempts } = this.#view;
    const { suspects, stirred } = this.#records;
    const { code, facts } = decision.reason;
    if (decision.kind === "avoid" && code === BAD_NODE) {
      suspects.add(decision.node);
      if (Number(facts?.culpritShare) >= CULPRIT_SHARE) this.#records.blame(decision.node);
    } else if (decision.kind === "trust" && code === ON_TRIAL) {
      this.#onTrialSince.set(decision.node, attempts.count - 1);
    } else if (decision.kind === "trust") {
      // Someone else's word, such as that of a person who mended the node, wipes its record.
      if (code !== NODE_CLEARED) this.#records.clear(decision.node);
      this.#close(decision.node);
    } else if (decision.kind === "retry" && (code === BAD_NODE || code === WITNESS)) {
      const witness = { failure: jobs.lastAttempt[decision.job], attemptCount: attempts.count };
      this.#excused.add(witness.failure);
      if (code === WITNESS) this.#witnesses.set(decision.avoidNode as NodeId, witness);
    } else if (decision.kind === "giveUp" && suspects.size > 0) {
      for (const node of suspects) stirred.add(node);
    }
  }

  started(attempt: AttemptId): void {
    const { attempts } = this.#view;
    if (this.#witnesses.size === 0) return;
    for (const [node, { failure }] of this.#witnesses) {
      if (failure === attempts.previous[attempt])
        this.#secondLooks.set(node, this.#proofTime(attempt));
    }
  }

  afterFailure(attempt: AttemptId, plan: Plan): Verdict | undefined {
    const { attempts, cluster } = this.#view;
    if (attempts.outcome[attempt] !== OUTCOME_CODES.failed) return undefined;
    this.#look(plan);
    if (this.#findings.size === 0 || !this.#mayRerun(attempts.job[attempt])) return undefined;
    for (const { node } of cluster.placementOf(attempt)) {
      const finding = this.#findings.get(node);
      if (finding?.isSure)
        return retry({ avoidNode: node }, reason(BAD_NODE, RECORD, finding.facts));
    }
    return undefined;
  }

  beforeSchedule(plan: Plan): void {
    for (const node of this.#secondLooks.takeDue(this.#view.now)) {
      this.#records.stirred.add(node);
      this.#hearWitness(node);
    }
    this.#look(plan);
    this.#secondLooks.askToWake(plan);
  }

  /** When a rerun will have got well past the point at which the job failed. */
  #proofTime(rerun: AttemptId): number {
    const { start, previous } = this.#view.attempts;
    return start[rerun] + 2 * ranSeconds(this.#view, previous[rerun]) + MINUTE;
  }

  #hearWitness(node: NodeId): void {
    const { attempts, jobs, now } = this.#view;
    const failure = this.#witnesses.get(node)?.failure;
    if (failure === undefined) return;
    const rerun = jobs.lastAttempt[attempts.job[failure]];
    if (attempts.state[rerun] !== AttemptState.running) return;
    if (now >= this.#proofTime(rerun)) this.#records.vouchFor(attempts.job[failure]);
    else this.#secondLooks.set(node, this.#proofTime(rerun));
  }

  /** One test at a time, unless the node has since been given another job and failed that too. */
  #needsWitness(node: NodeId, { failures }: Streak): boolean {
    const { jobs, attempts } = this.#view;
    const witness = this.#witnesses.get(node);
    if (witness === undefined || jobs.state[attempts.job[witness.failure]] >= JobState.completed)
      return true;
    return failures[failures.length - 1].attempt >= witness.attemptCount;
  }

  #look(plan: Plan): void {
    const { stirred } = this.#records;
    if (stirred.size === 0) return;
    for (const node of stirred) this.#judge(node, plan);
    stirred.clear();
    this.#cases.clear();
    this.#totals.clear();
    this.#running.clear();
  }

  readonly #runningOf = (kin: Kin): AttemptId[] => {
    const running = this.#running.get(kin) ?? this.#records.runningOf(kin);
    this.#running.set(kin, running);
    return running;
  };

  #caseAgainst(node: NodeId): Case {
    let found = this.#cases.get(node);
    if (found === undefined) {
      const failures = this.#records.streakOn(node)?.failures ?? [];
      const charge = chargeAgainst(this.#view, node, failures, this.#runningOf);
      found = { charge, odds: Math.min(1e12, charge.ratio * this.#records.priorOdds(node)) };
      this.#cases.set(node, found);
    }
    return found;
  }

  /** Any of the nodes that a failure spanned may have caused it. */
  #oddsBehind(failure: Failure): readonly [likeliest: NodeId, odds: number] {
    let total = this.#totals.get(failure);
    if (total === undefined) {
      const odds = failure.nodes.map((node) => this.#caseAgainst(node).odds);
      const likeliest = odds.reduce((best, each, index) => (each > odds[best] ? index : best), 0);
      total = [failure.nodes[likeliest], odds.reduce((sum, each) => sum + each)];
      this.#totals.set(failure, total);
    }
    return total;
  }

  #judge(node: NodeId, plan: Plan): void {
    const { cluster, now } = this.#view;
    const { suspects } = this.#records;
    const streak = this.#records.streakOn(node);
    const latest = streak?.failures.at(-1);
    const { charge, odds: ownOdds } = this.#caseAgainst(node);
    const [likeliest, odds] = latest && ownOdds > 0 ? this.#oddsBehind(latest) : [node, 0];
    const isOpen = suspects.has(node);
    if (
      streak === undefined ||
      latest === undefined ||
      odds < (isOpen ? ODDS.cleared : ODDS.suspect)
    ) {
      this.#acquit(node, streak === undefined, plan);
      if (charge.mayGrow) this.#secondLooks.setOnce(node, now + charge.outlivedSeconds);
      return;
    }
    const chanceShare = ownOdds / (1 + odds);
    const standsOut = likeliest === node && (chanceShare >= LEAST_CHANCE || odds >= ODDS.sure);
    if (!isOpen && (!standsOut || latest.nodes.some((other) => suspects.has(other)))) return;

    const facts = {
      node: cluster.nodes[node].name,
      count: charge.failureCount,
      elsewhere: charge.elsewhereCount,
      chanceShare,
      culpritShare: ownOdds / odds,
    };
    const isPlain = odds >= ODDS.sure && charge.outlivedSeconds <= QUICK_SECONDS;
    const isSure = facts.culpritShare >= CULPRIT_SHARE && (charge.isProven || isPlain);
    const finding = { isSure, outlivedSeconds: charge.outlivedSeconds, facts };
    const wasSure = this.#findings.get(node)?.isSure;
    this.#findings.set(node, finding);
    suspects.add(node);
    if (!cluster.isAvoided(node) && latest.attempt > (this.#onTrialSince.get(node) ?? NONE)) {
      plan.propose({ kind: "avoid", node, reason: reason(BAD_NODE, SUSPECTED, facts) });
      if (cluster.isAvoided(node)) this.#withdrawQueued(facts, plan);
    }
    this.#rerunVictims(node, streak, finding, plan);
    if (isSure && !wasSure && cluster.isAvoided(node)) this.#moveWorkOff(node, finding, plan);
  }

  #acquit(node: NodeId, hasWorked: boolean, plan: Plan): void {
    const { cluster } = this.#view;
    if (this.#records.suspects.has(node) && cluster.isAvoided(node)) {
      const wording = hasWorked ? "it has completed an attempt" : "its jobs fail elsewhere too";
      plan.propose({ kind: "trust", node, reason: reason(NODE_CLEARED, wording) });
    }
    this.#close(node);
  }

  #close(node: NodeId): void {
    this.#records.acquit(node);
    this.#findings.delete(node);
    this.#witnesses.delete(node);
    this.#onTrialSince.delete(node);
  }

  #mayRerun(job: JobId): boolean {
    return countTries(this.#view, job, (_, attempt) => this.isExcused(attempt)) < this.#mostReruns;
  }

  #rerunVictims(node: NodeId, streak: Streak, { isSure, facts }: Finding, plan: Plan): void {
    const view = this.#view;
    const { jobs, attempts } = view;
    const stateOf = (attempt: AttemptId): number =>
      jobs.lastAttempt[attempts.job[attempt]] === attempt
        ? jobs.state[attempts.job[attempt]]
        : NONE;
    const rerun = (attempt: AttemptId, why: Reason): boolean => {
      const job = attempts.job[attempt];
      const proposal = { ...retry({ avoidNode: node }, why), job };
      return this.#mayRerun(job) && plan.propose(proposal) === undefined;
    };
    const givenUp = streak.victims.filter((attempt) => stateOf(attempt) === JobState.failed);

    if (isSure) {
      for (const attempt of givenUp) rerun(attempt, reason(BAD_NODE, RECORD, facts));
      streak.victims = streak.victims.filter((attempt) => stateOf(attempt) === JobState.undecided);
    } else if (this.#needsWitness(node, streak)) {
      // If the node is sound after all, a rerun wastes as much again as the failure did.
      const costOf = (attempt: AttemptId): number =>
        attempts.cpus[attempt] * ranSeconds(view, attempt);
      const why = reason(WITNESS, `${RECORD}; this rerun will show whether it is at fault`, facts);
      givenUp
        .sort((one, other) => costOf(one) - costOf(other))
        .some((attempt) => rerun(attempt, why));
    }
  }

  /** A cluster that cannot change a queued attempt would still send it to the node. */
  #withdrawQueued(facts: Facts, plan: Plan): void {
    const { abilities, attempts, cluster, liveAttempts } = this.#view;
    if (!cluster.placesJobs || abilities.has("amend")) return;
    const why = reason(LEAVE_NODE, `${RECORD}, so it is queued anew for the other nodes`, facts);
    for (const attempt of Array.from(liveAttempts)) {
      const isQueued = attempts.state[attempt] === AttemptState.released;
      if (isQueued && plan.mayRerun(attempts.job[attempt]))
        plan.propose({ kind: "stop", attempt, reason: why });
    }
  }

  /** An attempt that has outlived the failures may yet complete, and has most to lose by a move. */
  #moveWorkOff(node: NodeId, { outlivedSeconds, facts }: Finding, plan: Plan): void {
    const view = this.#view;
    const { attempts, jobs } = view;
    const why = reason(LEAVE_NODE, `${RECORD}, so it would fail there too`, facts);
    for (const attempt of Array.from(view.liveAttempts)) {
      const job = attempts.job[attempt];
      if (attempts.state[attempt] !== AttemptState.running || !isOn(view, attempt, node)) continue;
      const isYoung = view.now - attempts.start[attempt] < outlivedSeconds;
      const losesLittle = isYoung || jobs.traits[job] & Trait.checkpoint;
      if (losesLittle && plan.mayRerun(job)) plan.propose({ kind: "stop", attempt, reason: why });
    }
  }
}

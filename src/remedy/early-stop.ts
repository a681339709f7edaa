import { AttemptState } from "../core/attempts.ts";
import { giveUp, type Verdict } from "../core/decisions.ts";
import { Heap } from "../core/heap.ts";
import { type AttemptId, NONE, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import { numberParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Remedy } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";
import { StopLedger, type Tally, type Totals } from "./stop-ledger.ts";

/** The terms on which a rule may stop jobs, from `--set`. */
export interface StopTerms {
  /** The share of all jobs that may be stopped wrongly. */
  readonly wrongShare: number;
  /** Whether a job that a person will cancel is waste. It may be a service doing its work. */
  readonly countsCancels: boolean;
  /** The share of doomed jobs that run on regardless, since only they can show the rule wrong. */
  readonly sparedShare: number;
}

export const DEFAULT_WRONG_SHARE: number = 0.01;

export function stopTerms(context: PolicyContext): StopTerms {
  return {
    wrongShare: numberParameter(context, "wrong-stops", DEFAULT_WRONG_SHARE, [0, 1]),
    countsCancels: numberParameter(context, "stop-cancels", 0, [0, 1]) > 0,
    sparedShare: numberParameter(context, "spared", 0.1, [0, 1]),
  };
}

/** A family of rules for ending a running job, numbered from the boldest. */
export interface StopRule {
  readonly settings: number;
  /** The setting to use before there is any record, or NONE. */
  readonly firstSetting: number;
  /** The ages at which to look at an attempt, ascending. Asked when it starts. */
  agesOf(attempt: AttemptId): readonly number[];
  /** How many settings would stop the attempt at this age. */
  reach(attempt: AttemptId, ageSeconds: number, totals: Totals): number;
  /** The best setting on the record so far, or NONE. */
  choose(tallies: readonly Tally[], totals: Totals): number;
  reason(attempt: AttemptId, ageSeconds: number): Reason;
}

interface Watch {
  readonly ages: readonly number[];
  rung: number;
  readonly stopAges: number[];
  /** Once it has been spared: how many doomed attempts it stands for. */
  standsFor?: number;
}

export type StopPlan = Pick<Plan, "propose" | "wakeAt">;

const ENDS_BEFORE_TUNING = 200;
const ENDS_PER_TUNING = 32;

/** Runs a rule: looks at attempts as they age, and keeps its setting tuned on the past. */
export class EarlyStop implements Remedy {
  readonly #context: PolicyContext;
  readonly #rule: StopRule;
  readonly #sparedShare: number;
  readonly #countsCancels: boolean;
  readonly #ledger: StopLedger;
  readonly #watches = new Map<AttemptId, Watch>();
  readonly #looks = new Heap();
  readonly #stopped = new Map<AttemptId, Reason>();
  #setting: number;
  #tuneAtEnds = ENDS_BEFORE_TUNING;
  #wake = NaN;

  constructor(context: PolicyContext, terms: StopTerms, rule: StopRule) {
    this.#context = context;
    this.#rule = rule;
    this.#sparedShare = terms.sparedShare;
    this.#countsCancels = terms.countsCancels;
    this.#ledger = new StopLedger(rule.settings);
    this.#setting = rule.firstSetting;
  }

  /** When an attempt is next looked at, or Infinity. */
  get nextLook(): number {
    return this.#looks.firstKey;
  }

  started(attempt: AttemptId): void {
    const { attempts, jobs } = this.#context.view;
    // A job with checkpoints is meant to end at its limit, and loses nothing by it.
    if (jobs.traits[attempts.job[attempt]] & Trait.checkpoint) return;
    const watch = { ages: this.#rule.agesOf(attempt), rung: 0, stopAges: [] };
    this.#watches.set(attempt, watch);
    this.#lookLater(attempt, watch);
  }

  ended(attempt: AttemptId): void {
    const { attempts } = this.#context.view;
    const watch = this.#watches.get(attempt);
    const outcome = attempts.outcome[attempt];
    this.#watches.delete(attempt);
    if (watch === undefined || outcome === OUTCOME_CODES.stopped) return;
    const isWaste =
      outcome === OUTCOME_CODES.cancelled
        ? this.#countsCancels
        : outcome !== OUTCOME_CODES.completed && outcome !== OUTCOME_CODES.unknown;
    const seconds = attempts.end[attempt] - attempts.start[attempt];
    this.#ledger.add(watch.stopAges, seconds, isWaste, watch.standsFor ?? 1);
    if (this.#ledger.ended >= this.#tuneAtEnds) this.#tune();
  }

  afterFailure(attempt: AttemptId): Verdict | undefined {
    const why = this.#stopped.get(attempt);
    this.#stopped.delete(attempt);
    const isOurs = this.#context.view.attempts.outcome[attempt] === OUTCOME_CODES.stopped;
    return why && isOurs ? giveUp(why) : undefined;
  }

  beforeSchedule(plan: StopPlan): void {
    const { now } = this.#context.view;
    while (this.#looks.firstKey <= now) this.#look(this.#looks.pop(), plan);
    // The looks at attempts that have ended must not wake the engine.
    while (this.#looks.size > 0 && !this.#watches.has(this.#looks.first)) this.#looks.pop();
    if (this.nextLook === this.#wake || this.#looks.size === 0) return;
    this.#wake = this.nextLook;
    plan.wakeAt(this.#wake);
  }

  #look(attempt: AttemptId, plan: StopPlan): void {
    const { attempts, now } = this.#context.view;
    const watch = this.#watches.get(attempt);
    if (watch === undefined || attempts.isStopping[attempt]) return;
    const ageSeconds = Math.max(watch.ages[watch.rung], now - attempts.start[attempt]);
    while (watch.ages[watch.rung] <= ageSeconds) watch.rung++;
    if (attempts.state[attempt] === AttemptState.running) {
      const reach = this.#rule.reach(attempt, ageSeconds, this.#ledger.totals);
      while (watch.stopAges.length < reach) watch.stopAges.push(ageSeconds);
      const isDoomed = this.#setting !== NONE && reach > this.#setting;
      if (isDoomed && watch.standsFor === undefined) this.#stop(attempt, watch, ageSeconds, plan);
    }
    const isSettled =
      watch.stopAges.length === this.#rule.settings && watch.standsFor !== undefined;
    if (!isSettled) this.#lookLater(attempt, watch);
  }

  #stop(attempt: AttemptId, watch: Watch, ageSeconds: number, plan: StopPlan): void {
    if (this.#context.random.chance(this.#sparedShare)) {
      watch.standsFor = 1 / this.#sparedShare;
      return;
    }
    const reason = this.#rule.reason(attempt, ageSeconds);
    // An attempt whose stop is refused runs on, and stands for itself.
    if (plan.propose({ kind: "stop", attempt, reason })) watch.standsFor = 1;
    else this.#stopped.set(attempt, reason);
  }

  #lookLater(attempt: AttemptId, { ages, rung }: Watch): void {
    if (rung === ages.length) return;
    this.#looks.push(this.#context.view.attempts.start[attempt] + ages[rung], attempt);
  }

  #tune(): void {
    const reaches = Array.from(this.#watches.values(), (watch) => watch.stopAges.length);
    this.#setting = this.#rule.choose(this.#ledger.talliesWith(reaches), this.#ledger.totals);
    this.#tuneAtEnds = this.#ledger.ended + Math.max(ENDS_PER_TUNING, reaches.length);
  }
}

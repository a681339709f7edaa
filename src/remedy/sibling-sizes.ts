import { NO_LABEL } from "../core/dictionary.ts";
import { type AttemptId, type JobId, NONE, Trait } from "../core/jobs.ts";
import { addUnder } from "../core/lists.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { Plan, PolicyContext, Remedy } from "../core/policies.ts";
import { type Reason, reason } from "../core/reason.ts";
import { isIdle, queuedAttempt } from "./attempts.ts";
import type { Families, FamilyId } from "./families.ts";
import { cheapestSize, type Limit, MEMORY } from "./sizes.ts";

export const SIBLING_SIZE: string = "sibling-size";

/** One kill may be an outlier's. */
const KILLED_JOBS_TO_RAISE = 2;
/** So may one completion: a request, or a size that was raised, stands until so many are seen. */
const EVIDENCE_TO_LOWER = 3;
/** `memory: auto` gets this many times what it seems to need. */
const AUTO_MARGIN = 1.1;
/** A size is left alone while the best one lies between these multiples of it. */
const STEADY = [0.8, 1.02] as const;
/** Past its first few changes, a family is resized once for each so many of its waiting jobs that end. */
const FREE_CHANGES = 8;
const WAITING_PER_END = 20;

interface Sizing {
  /** What members get; 0 while they keep their requests. */
  size: number;
  firstKilled: JobId;
  isActive: boolean;
  changeCount: number;
  endedSinceChange: number;
  completedSinceRaise: number;
}

/** Gives jobs that have yet to run the limit that their siblings turned out to need. */
export class SiblingSizes implements Remedy {
  readonly #limit: Limit;
  readonly #context: PolicyContext;
  readonly #families: Families;
  readonly #sizings: Sizing[] = [];
  /** Families with news, each with a member to ask the forecast about. */
  readonly #stirred = new Map<FamilyId, JobId>();
  #newcomers: JobId[] = [];

  constructor(limit: Limit, context: PolicyContext, families: Families) {
    this.#limit = limit;
    this.#context = context;
    this.#families = families;
  }

  submitted(job: JobId): void {
    const family = this.#families.of(job);
    if (this.#sizings[family] === undefined) {
      const isActive = this.#isAuto(job) || this.#failedInEarlierRuns(job);
      this.#sizings[family] = {
        size: 0,
        firstKilled: NONE,
        isActive,
        changeCount: 0,
        endedSinceChange: 0,
        completedSinceRaise: 0,
      };
    }
    if (!this.#sizings[family].isActive) return;
    this.#stirred.set(family, job);
    this.#newcomers.push(job);
  }

  reopened(job: JobId): void {
    this.submitted(job);
  }

  ended(attempt: AttemptId): void {
    const { attempts } = this.#context.view;
    const job = attempts.job[attempt];
    const family = this.#families.of(job);
    const sizing = this.#sizings[family];
    if (attempts.outcome[attempt] === this.#limit.killOutcome && this.#isSizable(job)) {
      if (sizing.firstKilled === NONE) sizing.firstKilled = job;
      else if (sizing.firstKilled !== job) sizing.isActive = true;
    }
    if (!sizing.isActive) return;
    sizing.endedSinceChange++;
    if (attempts.outcome[attempt] === OUTCOME_CODES.completed) sizing.completedSinceRaise++;
    if (this.#families.pending(family).size > 0) this.#stirred.set(family, job);
  }

  beforeSchedule(plan: Plan): void {
    if (this.#stirred.size === 0) return;
    for (const [family, job] of this.#stirred) this.#reconsider(family, job, plan);
    this.#stirred.clear();
    for (const job of this.#newcomers)
      this.#resize([job], this.#sizings[this.#families.of(job)].size, plan);
    this.#newcomers = [];
  }

  #isAuto(job: JobId): boolean {
    return this.#limit === MEMORY && (this.#context.view.jobs.traits[job] & Trait.autoMemory) !== 0;
  }

  /** A job that names no limit gets none, and one with checkpoints is meant to reach its time. */
  #isSizable(job: JobId): boolean {
    const { jobs } = this.#context.view;
    if (this.#limit !== MEMORY && jobs.traits[job] & Trait.checkpoint) return false;
    return jobs[this.#limit.asked][job] > 0 || this.#isAuto(job);
  }

  /** Until an attempt has been made, all that the forecast knows comes from earlier batches. */
  #failedInEarlierRuns(job: JobId): boolean {
    const { view, forecast } = this.#context;
    if (view.attempts.count > 0 || view.jobs.name[job] === NO_LABEL || !this.#isSizable(job))
      return false;
    if (forecast.evidence(job) < KILLED_JOBS_TO_RAISE) return false;
    return this.#limit.need(forecast, job, { quantile: 0.5 }) > view.jobs[this.#limit.asked][job];
  }

  #bestSize(job: JobId): number {
    const { view, forecast } = this.#context;
    const limit = this.#limit;
    const asked = view.jobs[limit.asked][job];
    if (this.#isAuto(job) && forecast.evidence(job) >= EVIDENCE_TO_LOWER) {
      return limit.roundUp(
        AUTO_MARGIN * cheapestSize(limit, forecast, job, { above: 0, least: 0 }),
      );
    }
    if (asked === 0 || this.#isAuto(job)) return NaN;
    const size = cheapestSize(limit, forecast, job, { above: 0, least: asked });
    return size === asked ? asked : limit.roundUp(size);
  }

  #reconsider(family: FamilyId, job: JobId, plan: Plan): void {
    const sizing = this.#sizings[family];
    const pending = this.#families.pending(family);
    const hasEarnedChange = sizing.endedSinceChange * WAITING_PER_END >= pending.size;
    if (sizing.changeCount >= FREE_CHANGES && !hasEarnedChange) return;
    const size = this.#bestSize(job);
    if (Number.isNaN(size)) return;
    if (size >= sizing.size * STEADY[0] && size <= sizing.size * STEADY[1]) return;
    if (size > sizing.size) sizing.completedSinceRaise = 0;
    else if (sizing.completedSinceRaise < EVIDENCE_TO_LOWER) return;
    sizing.size = size;
    sizing.changeCount++;
    sizing.endedSinceChange = 0;
    this.#resize(pending, size, plan);
  }

  /** Siblings may differ in their caps, and a job that has run is never given less than it had. */
  #resize(members: Iterable<JobId>, wanted: number, plan: Plan): void {
    if (wanted === 0) return;
    const { view } = this.#context;
    const { field } = this.#limit;
    const bySize = new Map<number, JobId[]>();
    for (const job of members) {
      const queued = queuedAttempt(view, job);
      if ((queued === NONE && !isIdle(view, job)) || !this.#isSizable(job)) continue;
      const has = view.jobs[field][job];
      const hasRun = view.jobs.tries[job] > (queued === NONE ? 0 : 1);
      const least = hasRun ? has : this.#isAuto(job) ? 0 : view.jobs[this.#limit.asked][job];
      const size = Math.max(least, Math.min(wanted, this.#limit.ceiling(view, job)));
      if (size !== has) addUnder(bySize, size, job);
    }
    for (const [size, jobs] of bySize) {
      const why = this.#reasonFor(jobs[0], size);
      if (plan.propose({ kind: "resize", jobs, [field]: size, reason: why }) !== undefined)
        continue;
      if (view.cluster.placesJobs) for (const job of jobs) this.#amend(job, why, plan);
    }
  }

  /** A cluster that cannot change a queued attempt has it withdrawn, if it is too small. */
  #amend(job: JobId, why: Reason, plan: Plan): void {
    const { view } = this.#context;
    const { field } = this.#limit;
    const attempt = queuedAttempt(view, job);
    if (attempt === NONE) return;
    const size = {
      memoryBytes: view.jobs.memoryBytes[job],
      limitSeconds: view.jobs.limitSeconds[job],
    };
    if (view.abilities.has("amend")) {
      plan.propose({ kind: "amend", attempt, ...size, reason: why });
    } else if (
      size[field] > view.attempts[field][attempt] &&
      !(view.jobs.traits[job] & Trait.neverRerun)
    ) {
      plan.propose({ kind: "stop", attempt, reason: why });
    }
  }

  #reasonFor(job: JobId, size: number): Reason {
    const { noun, unit } = this.#limit;
    const facts = { [`next${unit}`]: size, count: this.#context.forecast.evidence(job) };
    const wording = `going by the ${noun} that {count} attempts of its siblings needed`;
    return reason(SIBLING_SIZE, wording, facts);
  }
}

import type { AttemptId, JobId } from "../core/jobs.ts";
import { durationParameter, numberParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Schedule, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { DAY, MINUTE } from "../core/units.ts";
import { Backfill } from "./backfill.ts";

const HIGHEST = reason("fair-share", "it had the highest priority by fair share and age");

/** Slurm's default PriorityCalcPeriod. */
const RANKING_PERIOD_SECONDS = 5 * MINUTE;
/** A long queue is ranked less often, so that ranking costs each job no more than this many moves. */
const MOVES_PER_JOB = 3;
const FREE_MOVES = 1000;

/** CPU seconds used, fading with a half-life. Running jobs count as they run. */
class Usage {
  readonly #rate: number;
  #cpuSeconds = 0;
  #heldCpus = 0;
  #since = -Infinity;

  constructor(halfLifeSeconds: number) {
    this.#rate = Math.LN2 / Math.max(1, halfLifeSeconds);
  }

  at(now: number): number {
    if (now > this.#since) {
      const kept = Math.exp(this.#rate * (this.#since - now));
      this.#cpuSeconds = this.#cpuSeconds * kept + (this.#heldCpus * (1 - kept)) / this.#rate;
      this.#since = now;
    }
    return this.#cpuSeconds;
  }

  hold(now: number, cpus: number): void {
    this.at(now);
    this.#heldCpus += cpus;
  }
}

/** Slurm's multifactor priority, with the classic fair-share formula and equal shares for users. */
class Priorities {
  readonly #view: View;
  readonly #halfLifeSeconds: number;
  readonly #perSecond: number;
  readonly #shareWeight: number;
  readonly #sizeWeight: number;
  readonly #total: Usage;
  readonly #byUser = new Map<number, Usage>();

  constructor(context: PolicyContext) {
    const maxAgeSeconds = Math.max(1, durationParameter(context, "max-age", 7 * DAY));
    this.#view = context.view;
    this.#halfLifeSeconds = durationParameter(context, "half-life", 7 * DAY);
    this.#perSecond = numberParameter(context, "age-weight", 1000) / maxAgeSeconds;
    this.#shareWeight = numberParameter(context, "fairshare-weight", 1000);
    this.#sizeWeight = numberParameter(context, "size-weight", 0);
    this.#total = new Usage(this.#halfLifeSeconds);
  }

  /** All jobs age alike, so age counts from a fixed moment, and only usage changes the order. */
  of(job: JobId): number {
    const { jobs, now, cluster } = this.#view;
    const used = this.#usageOf(job).at(now) / Math.max(1, this.#total.at(now));
    return (
      this.#shareWeight * Math.exp(-Math.LN2 * used * this.#byUser.size) +
      (this.#sizeWeight * jobs.cpus[job]) / Math.max(1, cluster.total.cpus) -
      this.#perSecond * jobs.submit[job]
    );
  }

  charge(attempt: AttemptId, sign: number): void {
    const { attempts, now } = this.#view;
    this.#usageOf(attempts.job[attempt]).hold(now, sign * attempts.cpus[attempt]);
    this.#total.hold(now, sign * attempts.cpus[attempt]);
  }

  #usageOf(job: JobId): Usage {
    const user = this.#view.jobs.user[job];
    let usage = this.#byUser.get(user);
    if (usage === undefined) {
      usage = new Usage(this.#halfLifeSeconds);
      this.#byUser.set(user, usage);
    }
    return usage;
  }
}

class FairShare extends Backfill {
  readonly #priorities: Priorities;
  #rankedAt = -Infinity;
  #movesEarned = FREE_MOVES;

  constructor(view: View, priorities: Priorities) {
    super(view, { reason: HIGHEST, keyOf: (job) => -priorities.of(job), passing: "harmlessly" });
    this.#priorities = priorities;
  }

  override occupied(attempt: AttemptId): void {
    super.occupied(attempt);
    this.#priorities.charge(attempt, 1);
    this.#movesEarned += MOVES_PER_JOB;
  }

  override vacated(attempt: AttemptId): void {
    super.vacated(attempt);
    this.#priorities.charge(attempt, -1);
  }

  override pass(plan: Plan): void {
    const { now } = this.view;
    if (now >= this.#rankedAt + RANKING_PERIOD_SECONDS && this.#movesEarned >= this.queue.size) {
      this.queue.reorder((job) => -this.#priorities.of(job));
      this.#rankedAt = now;
      this.#movesEarned -= this.queue.size;
    }
    super.pass(plan);
  }
}

/** Backfilling in order of priority, as most Slurm sites are set up. */
export function fairshare(context: PolicyContext): Schedule {
  return new FairShare(context.view, new Priorities(context));
}

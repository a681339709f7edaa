import { type AttemptId, type JobId, NONE, type NodeId } from "../../core/jobs.ts";
import type { Plan, PolicyContext, Schedule } from "../../core/policies.ts";
import { type Reason, reason } from "../../core/reason.ts";
import { HOUR, MINUTE } from "../../core/units.ts";
import { Backfill } from "../backfill.ts";
import { Queue } from "../queue.ts";
import type { Burst } from "./bursts.ts";
import { CONSTANTS, type Constants } from "./constants.ts";
import { Outlook } from "./outlook.ts";
import { Wager } from "./wager.ts";

const BEST = reason("best-forecast", "by its forecast, it lost most by waiting for what it takes");
const OVERDUE = reason("overdue", "it had waited long enough to go ahead of all others");
const CRITICAL = reason("critical-path", "the end of the batch was waiting on it");

/** When an attempt ends, up to this many of its user's bursts are forecast afresh. */
const BURSTS_PER_END = 8;
/** So is everything now and then, as long as that costs each job no more than a few forecasts. */
const REVIEW_EVERY_SECONDS = 10 * MINUTE;
const REVIEWS_PER_JOB = 3;
/** A review only ages a job whose forecast is no older than this. */
const FRESH_SECONDS = HOUR;

/** Backfilling that orders and fits jobs by their forecasts. Only a burst's first job is queued. */
export class ForecastSchedule extends Backfill {
  protected readonly outlook: Outlook;
  protected readonly wager: Wager;
  /** The same jobs as `queue`, those that have waited longest first. */
  readonly #byAge: Queue;
  /** The burst whose first job has just left the queue. */
  #started: Burst | undefined;
  #reviewedAt = -Infinity;
  #reviewsEarned = 0;

  constructor({ view, forecast }: PolicyContext, constants: Constants = CONSTANTS) {
    const outlook = new Outlook(view, forecast, constants);
    const wager = new Wager(view, forecast, outlook, constants);
    super(view, { reason: BEST, keyOf: (job) => outlook.keyOf(job), passing: "harmlessly" }, wager);
    this.outlook = outlook;
    this.wager = wager;
    this.#byAge = new Queue(view);
  }

  submitted(): void {
    this.#reviewsEarned += REVIEWS_PER_JOB;
  }

  override queued(job: JobId): void {
    const { bursts } = this.outlook;
    const burst = this.outlook.queued(job);
    if (burst.first !== job) {
      // A scout is worth more as its burst grows.
      const isPowerOfTwo = (burst.count & (burst.count - 1)) === 0;
      if (isPowerOfTwo) this.queue.move(burst.first, this.outlook.keyOf(burst.first));
      return;
    }
    if (burst.count > 1) this.#withdraw(bursts.after(job));
    this.#enter(job);
  }

  override dequeued(job: JobId): void {
    const burst = this.outlook.bursts.of(job);
    const wasFirst = burst.first === job;
    this.outlook.dequeued(job);
    if (!wasFirst) return;
    this.#withdraw(job);
    this.#started = burst.count > 0 ? burst : undefined;
    if (burst.count > 0) this.#enter(burst.first);
  }

  override occupied(attempt: AttemptId): void {
    super.occupied(attempt);
    this.outlook.occupied(attempt);
    this.#reviewsEarned += REVIEWS_PER_JOB;
    // The job that follows in its burst is no scout any more.
    const next = this.#started?.first ?? NONE;
    if (next !== NONE) this.queue.move(next, this.outlook.keyOf(next));
    this.#started = undefined;
  }

  override vacated(attempt: AttemptId): void {
    super.vacated(attempt);
    this.outlook.vacated(attempt);
  }

  ended(attempt: AttemptId): void {
    const { jobs, attempts } = this.view;
    const { bursts } = this.outlook;
    const user = jobs.user[attempts.job[attempt]];
    const first = bursts.nextOf(user);
    let burst = first;
    for (let left = BURSTS_PER_END; burst !== undefined; ) {
      this.queue.move(burst.first, this.#freshKeyOf(burst.first));
      burst = --left === 0 || burst.after === first ? undefined : bursts.nextOf(user);
    }
  }

  override nodeChanged(node: NodeId): void {
    super.nodeChanged(node);
    if (node === NONE) this.#byAge.reclassify();
  }

  override pass(plan: Plan): void {
    this.prepare();
    super.pass(plan);
  }

  /** Brings forecasts and the order up to date for a round. */
  protected prepare(): void {
    const { outlook, queue, view } = this;
    if (queue.size === 0) return;
    this.wager.begin();
    const cost = queue.size + outlook.paths.cost;
    const isDue = view.now >= this.#reviewedAt + REVIEW_EVERY_SECONDS || outlook.isBatch;
    if (isDue && this.#reviewsEarned >= cost) {
      this.#reviewedAt = view.now;
      this.#reviewsEarned -= cost;
      outlook.paths.forget();
      queue.reorder(this.#reviewedKeyOf);
    }
  }

  protected override foremost(): JobId {
    const oldest = this.#byAge.head;
    return oldest !== NONE && this.outlook.isOverdue(oldest) ? oldest : this.queue.head;
  }

  protected override reasonFor(foremost: JobId): Reason {
    if (foremost !== this.queue.head) return OVERDUE;
    return this.outlook.isCritical(foremost) ? CRITICAL : BEST;
  }

  readonly #reviewedKeyOf = (job: JobId): number => {
    const { outlook } = this;
    outlook.paths.survey(job);
    const isFresh = this.view.now < outlook.bursts.of(job).foreseenAt + FRESH_SECONDS;
    return isFresh && !outlook.isBatch ? outlook.keyOf(job) : this.#freshKeyOf(job);
  };

  #freshKeyOf(job: JobId): number {
    this.outlook.foresee(this.outlook.bursts.of(job));
    return this.outlook.keyOf(job);
  }

  #enter(job: JobId): void {
    super.queued(job);
    this.#byAge.add(job, this.outlook.ageingSince(job), 0);
  }

  #withdraw(job: JobId): void {
    super.dequeued(job);
    this.#byAge.remove(job);
  }
}

export function forecast(context: PolicyContext): Schedule {
  return new ForecastSchedule(context);
}

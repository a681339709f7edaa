import { type JobId, NONE } from "../../core/jobs.ts";
import { TIER_CODES } from "../../core/outcome.ts";
import type { Plan, PolicyContext } from "../../core/policies.ts";
import { reason } from "../../core/reason.ts";
import { ForecastSchedule } from "../forecast/forecast.ts";
import { Flow } from "./flow.ts";
import type { Choice, Scales, Sight, SightKind } from "./sight.ts";

const CHOSEN = reason("agent", "the trained agent chose it");

/** Gives an action. Without one the round ends, and the next begins with the same question. */
export type Decider = (choice: Choice) => number | undefined;

/**
 * Asks an agent what to start, again and again until it chooses to wait. Guards hold whatever it
 * answers: it may wait only for something that is expected, it holds no urgent job back, and once a
 * job is overdue the `forecast` schedule takes over until that job has started.
 */
export class AgentSchedule extends ForecastSchedule {
  readonly #flow: Flow;
  readonly #sight: Sight;
  readonly #decide: Decider;
  #isAsking = false;

  constructor(context: PolicyContext, Sight: SightKind, scales: Scales, decide: Decider) {
    super(context);
    const { view, queue, outlook, wager } = this;
    this.#flow = new Flow(view, scales.gapSeconds);
    this.#sight = new Sight({ view, queue, outlook, wager, flow: this.#flow, scales });
    this.#decide = decide;
  }

  override submitted(): void {
    super.submitted();
    this.#flow.submitted();
  }

  override queued(job: JobId): void {
    super.queued(job);
    this.#sight.queued(job);
  }

  override dequeued(job: JobId): void {
    this.#sight.dequeued(job);
    super.dequeued(job);
  }

  override pass(plan: Plan): void {
    const sight = this.#sight;
    if (!this.#isAsking) this.prepare();
    while (this.#isAsking || this.#findChoice(plan)) {
      const action = this.#decide(sight.choice);
      this.#isAsking = action === undefined;
      if (action === undefined) return;
      const job = sight.choice.jobs[action];
      if (job !== NONE && plan.start(job, CHOSEN) === undefined) continue;
      if (this.#flow.isFlowing) plan.wakeAt(this.view.now + sight.waitSeconds);
      return;
    }
  }

  /** Says whether the agent is to be asked. Where a guard leaves it no say, `forecast` acts. */
  #findChoice(plan: Plan): boolean {
    if (this.queue.size === 0 || plan.isFull) return false;
    const head = this.foremost();
    if (!this.outlook.isOverdue(head)) {
      const isBusy = this.view.liveAttempts.length > 0;
      const isUrgent = this.view.jobs.tier[head] > TIER_CODES.medium;
      const mayWait = (this.#flow.isFlowing && !isUrgent) || (isBusy && !plan.fits(head));
      if (this.#sight.look(plan, mayWait) > 0) return true;
      // What runs will end and bring another round. An idle cluster may have only this one.
      if (isBusy) return false;
    }
    super.pass(plan);
    return false;
  }
}

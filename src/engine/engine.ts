import type { Abilities } from "../core/backend.ts";
import type { Decision } from "../core/decisions.ts";
import type { Event } from "../core/events.ts";
import type { Forecaster } from "../core/forecaster.ts";
import { type AttemptId, type JobId, JobState, NONE } from "../core/jobs.ts";
import type { NodeSpec } from "../core/nodes.ts";
import type {
  PolicyContext,
  Remedy,
  RemedyPolicy,
  Schedule,
  SchedulePolicy,
  View,
} from "../core/policies.ts";
import { Random } from "../core/random.ts";
import { applyEvent } from "./apply-event.ts";
import { Budget, type BudgetLimit } from "./budget.ts";
import { commitProposal, commitStart } from "./commit.ts";
import { type Obstacle, obstacleTo } from "./obstacle.ts";
import { Planner } from "./planner.ts";
import { NEVER_FITS, NO_REMEDY, RECALL_REASONS, retryRefused } from "./reasons.ts";
import { State } from "./state.ts";

export interface EngineSettings {
  readonly nodes: readonly NodeSpec[];
  /** Without `place`, the backend places jobs. */
  readonly abilities: Abilities;
  readonly forecaster: Forecaster;
  /** An engine that only follows what others do needs neither policy. */
  readonly schedule?: SchedulePolicy;
  readonly remedy?: RemedyPolicy;
  readonly seed?: number;
  readonly parameters?: Readonly<Record<string, string>>;
  readonly budget?: BudgetLimit;
  readonly mostAvoidedShare?: number;
  /** Sizes the tables, which otherwise grow as they must. */
  readonly expectedJobs?: number;
  /** Keeps only the first node of a completed attempt, since millions of wide ones take much room. */
  readonly forgetsPlacements?: boolean;
}

const DEFAULT_AVOIDED_SHARE = 0.25;

/**
 * Events in, decisions out. It is synchronous and deterministic, with no clock and no I/O, and its
 * caller owns the loop: apply a `ticked` event, then what has happened, then call `decide`.
 */
export class Engine {
  readonly view: View;
  readonly forecaster: Forecaster;
  readonly schedule: Schedule;
  readonly remedy: Remedy;
  readonly #state: State;
  readonly #planner: Planner;

  constructor(settings: EngineSettings) {
    const { abilities, forecaster, parameters = {} } = settings;
    const state = new State(abilities, forecaster.labels, settings.expectedJobs ?? 0);
    state.cluster.reconfigure(settings.nodes, !abilities.has("place"), []);
    state.forgetsPlacements = settings.forgetsPlacements ?? false;
    state.budget = settings.budget && new Budget(settings.budget);
    forecaster.follow(state);

    const random = new Random(settings.seed ?? 1);
    const context = (): PolicyContext => ({
      view: state,
      forecast: forecaster,
      random: random.fork(),
      parameters,
    });
    const [scheduleContext, remedyContext] = [context(), context()];
    this.view = this.#state = state;
    this.#planner = new Planner(
      state,
      forecaster,
      settings.mostAvoidedShare ?? DEFAULT_AVOIDED_SHARE,
    );
    this.forecaster = state.audience.forecaster = forecaster;
    this.schedule = state.audience.schedule = settings.schedule?.(scheduleContext) ?? {
      pass(): void {},
    };
    this.remedy = state.audience.remedy = settings.remedy?.(remedyContext) ?? {};
  }

  /** When the engine next wants a round of decisions, even if nothing happens. Or Infinity. */
  get nextWake(): number {
    return Math.min(this.#planner.wakes.firstKey, this.#state.deferrals.firstKey);
  }

  /** Whether anything runs or could yet start without a person's help. */
  get hasWork(): boolean {
    const { liveAttempts, stateCounts } = this.#state;
    const toStart = stateCounts[JobState.waiting] + stateCounts[JobState.deferred];
    return liveAttempts.length + toStart + stateCounts[JobState.undecided] > 0;
  }

  get isPaused(): boolean {
    return this.#state.isPaused;
  }

  /** Attempts that may still be running though they are counted as ended. Their jobs are held. */
  get unconfirmed(): ReadonlyMap<JobId, AttemptId> {
    return this.#state.unconfirmed;
  }

  /** Live attempts that were told to suspend, and not since to resume. */
  get vacant(): ReadonlySet<AttemptId> {
    return this.#state.vacant;
  }

  get flagged(): ReadonlySet<JobId> {
    return this.#state.flagged;
  }

  obstacleTo(job: JobId): Obstacle | undefined {
    return obstacleTo(this.#state, job);
  }

  apply(event: Event): void {
    if (event.kind === "refitted") this.forecaster.refitted?.(event.model);
    else applyEvent(this.#state, event);
  }

  /** One round of decisions, already committed to the tables, for the caller to carry out. */
  decide(): readonly Decision[] {
    const state = this.#state;
    const plan = this.#planner;
    while (plan.wakes.firstKey <= state.now) plan.wakes.pop();
    // 1. Stop the attempts whose jobs no longer want them.
    if (state.recalls.size > 0) this.#stopRecalled();
    // 2. Say what follows each failure.
    if (state.undecided.size > 0) this.#judgeUndecided();
    // 3. Let the remedy act on risks, the schedule fill the cluster, and the remedy use the rest.
    this.remedy.beforeSchedule?.(plan);
    if (!plan.isFull) this.schedule.pass(plan);
    this.remedy.afterSchedule?.(plan);
    return plan.takeDecisions();
  }

  /** Commits a decision from a journal again, without asking or checking. */
  restore(decision: Decision): void {
    if (decision.kind === "start") commitStart(this.#state, decision);
    else commitProposal(this.#state, decision);
  }

  #stopRecalled(): void {
    for (const [attempt, recall] of this.#state.recalls) {
      if (this.view.attempts.isStopping[attempt]) continue;
      this.#planner.propose({ kind: "stop", attempt, reason: RECALL_REASONS[recall] });
    }
  }

  #judgeUndecided(): void {
    const plan = this.#planner;
    for (const [job, attempt] of this.#state.undecided) {
      const verdict = attempt === NONE ? undefined : this.remedy.afterFailure?.(attempt, plan);
      const refusal = verdict && plan.propose({ ...verdict, job });
      if (this.#state.undecided.get(job) !== attempt) continue;
      const reason = refusal ? retryRefused(refusal) : attempt === NONE ? NEVER_FITS : NO_REMEDY;
      plan.propose({ kind: "giveUp", job, reason });
    }
  }
}

import { Arrivals } from "../../backend/simulated/arrivals.ts";
import { abilitiesIn, SimulatedCluster } from "../../backend/simulated/cluster.ts";
import type { Machines } from "../../backend/simulated/machines.ts";
import { type RecordedJobs, recordedJobs } from "../../backend/simulated/recorded-jobs.ts";
import { isDrawn, type Scenario, stage } from "../../backend/simulated/scenario.ts";
import { Truth } from "../../backend/simulated/truth.ts";
import type { Decision, Start } from "../../core/decisions.ts";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { type JobId, JobState, NONE, type NodeId } from "../../core/jobs.ts";
import type { RemedyPolicy } from "../../core/policies.ts";
import { DAY } from "../../core/units.ts";
import { Engine, type EngineSettings } from "../../engine/engine.ts";
import { none } from "../../remedy/none.ts";
import { simulatedHistory } from "./simulate-history.ts";
import { recordedRetries } from "./simulate-recorded-retries.ts";

export interface SimulationSettings extends Omit<EngineSettings, "abilities" | "expectedJobs"> {
  readonly history: History;
  readonly scenario?: Scenario;
  /** Hears each decision as it is carried out. */
  readonly onDecision?: (decision: Decision) => void;
}

export interface LeftOut {
  readonly reason: string;
  readonly count: number;
}

/** Faults and wakes never run out, so a queue that nothing will ever start is left after this. */
const PATIENCE_SECONDS = 365 * DAY;

const jobsByHistory = new WeakMap<History, RecordedJobs>();

/** The real engine and its policies, on simulated machines and a virtual clock. */
export class Simulation {
  readonly engine: Engine;
  /** For measuring the result. No policy is given these. */
  readonly truth: Truth;
  readonly machines: Machines;
  readonly #cluster: SimulatedCluster;
  readonly #scenario: Scenario;
  readonly #jobs: RecordedJobs;
  readonly #arrivals: Arrivals;
  readonly #onDecision: SimulationSettings["onDecision"];
  readonly #tick = { kind: "ticked" as const, now: NaN };
  #lastBusy: number;

  constructor(settings: SimulationSettings) {
    const { history, seed = 1 } = settings;
    const [scenario, nodes] = stage(settings.scenario ?? {}, settings.nodes);
    this.#jobs = jobsByHistory.get(history) ?? recordedJobs(history);
    jobsByHistory.set(history, this.#jobs);
    this.#onDecision = settings.onDecision;
    this.truth = new Truth(this.#jobs, scenario, seed);
    this.#arrivals = new Arrivals(this.#jobs, this.truth, scenario, seed);
    this.#lastBusy = this.#arrivals.firstTime;

    const expectedJobs = this.#jobs.firstRows.length;
    const remedy = this.#remedyInForce(settings.remedy ?? none);
    const abilities = abilitiesIn(scenario);
    const engine = new Engine({ ...settings, nodes, remedy, abilities, expectedJobs });
    const needs = [...(engine.remedy.needs ?? []), ...(engine.schedule.needs ?? [])];
    const lacking = needs.find((ability) => !abilities.has(ability));
    if (lacking !== undefined) {
      const advice = scenario.clusterPlaces ? "Leave out" : "Add";
      throw new InputError(
        `A policy needs a cluster that lets it ${lacking} jobs. ${advice} --cluster-places.`,
      );
    }
    this.engine = engine;
    this.#scenario = scenario;
    this.#cluster = new SimulatedCluster({
      nodes,
      fates: this.truth,
      scenario,
      seed,
      firstTime: this.#arrivals.firstTime,
      expectedAttempts: expectedJobs,
      report: (event) => engine.apply(event),
    });
    this.machines = this.#cluster.machines;
  }

  /** When something next happens; Infinity once the simulation is over. */
  get nextTime(): number {
    const { engine } = this;
    const time = Math.min(this.#arrivals.nextTime, this.#cluster.nextTime, engine.nextWake);
    if (this.#arrivals.nextTime < Infinity || engine.view.liveAttempts.length > 0) return time;
    if (engine.unconfirmed.size > 0) return time;
    const isDeferred = engine.view.stateCounts[JobState.deferred] > 0;
    const isPatient = isDeferred || time <= this.#lastBusy + PATIENCE_SECONDS;
    return engine.hasWork && isPatient ? time : Infinity;
  }

  /** What of the history was not replayed, and why. Complete once the simulation is over. */
  get leftOut(): LeftOut[] {
    const { jobs } = this.engine.view;
    let tooLarge = 0;
    for (let job = 0; job < jobs.count; job++) if (this.wasTooLarge(job)) tooLarge++;
    return [
      { reason: "never started or had not ended", count: this.#jobs.rowsWithoutRunTime },
      { reason: "too large for this cluster", count: tooLarge },
    ].filter(({ count }) => count > 0);
  }

  /** Whether nothing of what has happened so far was drawn. */
  get isExact(): boolean {
    return this.truth.drawnAttempts === 0 && !isDrawn(this.#scenario);
  }

  wasTooLarge(job: JobId): boolean {
    const { state, attemptCount } = this.engine.view.jobs;
    return state[job] === JobState.failed && attemptCount[job] === 0;
  }

  /** The history's row of a job's first attempt. */
  rowOf(job: JobId): number {
    return this.#jobs.firstRows[job];
  }

  /** Moves the clock, no further than `nextTime`, and delivers submissions and then ends. */
  advanceTo(now: number): void {
    const { engine } = this;
    if (engine.view.liveAttempts.length > 0 || this.#arrivals.nextTime <= now) this.#lastBusy = now;
    this.#tick.now = now;
    engine.apply(this.#tick);
    while (this.#arrivals.nextTime <= now) engine.apply(this.#arrivals.take());
    this.#cluster.advanceTo(now);
    const refit = engine.forecaster.takeRefit?.();
    if (refit) engine.apply({ kind: "refitted", model: refit.now() });
  }

  /** Has the engine make one round of decisions, and carries them out. */
  decide(): void {
    const decisions = this.engine.decide();
    for (let index = 0; index < decisions.length; index++) {
      this.#carryOut(decisions[index]);
      this.#onDecision?.(decisions[index]);
    }
  }

  /** Plays the next instant at which something happens. False if there is none. */
  step(): boolean {
    const now = this.nextTime;
    if (now === Infinity) return false;
    this.advanceTo(now);
    this.decide();
    return true;
  }

  run(): this {
    while (this.step());
    return this;
  }

  toHistory(): History {
    return simulatedHistory(this.engine.view, this.#jobs.history, this.#jobs.firstRows);
  }

  #remedyInForce(remedy: RemedyPolicy): RemedyPolicy {
    const replaysRetries = remedy === none && this.#jobs.nextRows !== undefined;
    return replaysRetries ? recordedRetries(this.#jobs, this.#arrivals) : remedy;
  }

  /** The other kinds of decision change only the engine's tables. */
  #carryOut(decision: Decision): void {
    const cluster = this.#cluster;
    switch (decision.kind) {
      case "start":
        this.#start(decision);
        break;
      case "stop":
        cluster.stop(decision.attempt);
        break;
      case "suspend":
      case "resume":
        this.machines[decision.kind](decision.attempt);
        break;
      case "amend":
        cluster.amend(decision.attempt, decision.memoryBytes, decision.limitSeconds);
        break;
      case "avoid":
      case "trust":
        cluster.setAvoided(decision.node, decision.kind === "avoid");
        break;
    }
  }

  #start({ attempt, job, placement }: Start): void {
    const { view } = this.engine;
    const { attempts } = view;
    const memoryBytes = attempts.memoryBytes[attempt];
    const limitSeconds = attempts.limitSeconds[attempt];
    if (placement.length > 0) {
      this.machines.start(attempt, job, memoryBytes, limitSeconds, placement);
      return;
    }
    const original = attempts.isCopy[attempt] ? attempts.node[attempts.previous[attempt]] : NONE;
    const shunnedNodes: NodeId[] = [view.cluster.shunnedBy(job), original];
    const sizes = {
      cpus: attempts.cpus[attempt],
      gpus: attempts.gpus[attempt],
      memoryBytes,
      limitSeconds,
    };
    const queue = view.label(view.jobs.queue[job]);
    this.#cluster.start({ attempt, job, ...sizes, queue, shunnedNodes }, placement);
  }
}

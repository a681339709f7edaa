import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { type JobId, JobState } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import type { View } from "../../core/policies.ts";
import type { Random } from "../../core/random.ts";
import { isAllowed, type Shape, type Step, type Task } from "../../learn/reinforcement/task.ts";
import { SIGHTS } from "../../schedule/agent/agent.ts";
import { AgentSchedule } from "../../schedule/agent/agent-schedule.ts";
import type { Choice, Scales } from "../../schedule/agent/sight.ts";
import type { Simulation } from "../replay/simulate.ts";
import { SLOWDOWN_BOUND_SECONDS, type WaitMeasures } from "../replay/waits.ts";
import type { Preset } from "./presets.ts";
import { simulationOf, waitsFrom } from "./simulation.ts";
import type { Stretches } from "./stretches.ts";

/** A stretch may leave an agent no choice at all, so `reset` tries a few. */
const MOST_TRIES = 8;

export interface EnvironmentSettings {
  readonly stretches: Stretches;
  readonly nodes: readonly NodeSpec[];
  readonly preset: Preset;
  readonly scales: Scales;
  /** An episode is this many jobs in a row, from a random place. */
  readonly episodeJobs: number;
  readonly random: Random;
}

export interface EnvironmentStep extends Step {
  readonly observation: Choice | undefined;
}

/** The real engine on simulated machines, stopped at each choice that an agent has to make. */
export class Environment implements Task {
  readonly shape: Shape;
  /** The names of the features in a row. */
  readonly features: readonly string[];
  readonly #settings: EnvironmentSettings;
  #simulation: Simulation | undefined;
  #choice: Choice | undefined;
  #answer: number | undefined;
  /** What each second adds to the sum of slowdowns. */
  #costRate = 0;

  constructor(settings: EnvironmentSettings) {
    this.#settings = settings;
    this.shape = SIGHTS[settings.preset.sight].shape;
    this.features = SIGHTS[settings.preset.sight].features;
  }

  /** All that a policy may know now, for those who want features of their own. */
  get view(): View {
    return this.#current().engine.view;
  }

  /** Begins an episode, and gives its first choice. */
  reset(): Choice {
    const { stretches, episodeJobs, random } = this.#settings;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const first = random.below(Math.max(0, stretches.jobs - episodeJobs) + 1);
      this.#begin(stretches.cut(first, first + episodeJobs));
      const { observation } = this.#playOn();
      if (observation) return observation;
    }
    throw new InputError(
      "No job of this history fits this capacity. Give more --cpus or --memory.",
    );
  }

  /** Acts, and plays on to the next choice. The reward is minus the slowdown added meanwhile. */
  step(action: number): EnvironmentStep {
    const choice = this.#choice;
    if (choice === undefined) throw new RangeError("No episode is under way. Call reset().");
    if (!(action < choice.actions && isAllowed(choice, action))) {
      throw new RangeError(`Action ${action} is not on offer.`);
    }
    this.#choice = undefined;
    this.#answer = action;
    this.#current().decide();
    return this.#playOn();
  }

  /** The waits of an episode that has ended, as `replay` counts them. */
  measures(): WaitMeasures {
    return waitsFrom(this.#current(), 0);
  }

  #current(): Simulation {
    if (this.#simulation === undefined) throw new RangeError("Call reset() first.");
    return this.#simulation;
  }

  #begin(history: History): void {
    const { nodes, preset, scales } = this.#settings;
    const count = (job: JobId, sign: number): void => {
      const seconds = this.#current().truth.workSeconds[job];
      this.#costRate += sign / Math.max(seconds, SLOWDOWN_BOUND_SECONDS);
    };
    const decide = (choice: Choice): number | undefined => {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer === undefined) this.#choice = choice;
      return answer;
    };
    class Metered extends AgentSchedule {
      override queued(job: JobId): void {
        super.queued(job);
        count(job, 1);
      }
      override dequeued(job: JobId): void {
        super.dequeued(job);
        count(job, -1);
      }
    }
    this.#costRate = 0;
    this.#choice = undefined;
    this.#simulation = simulationOf(
      history,
      nodes,
      (context) => new Metered(context, SIGHTS[preset.sight], scales, decide),
    );
  }

  #playOn(): EnvironmentStep {
    const { preset, scales } = this.#settings;
    const simulation = this.#current();
    const { view } = simulation.engine;
    let [reward, discount] = [0, 1];
    while (this.#choice === undefined) {
      const next = simulation.nextTime;
      if (next === Infinity) return { reward, discount: 0, observation: undefined };
      if (view.stateCounts[JobState.waiting] > 0) reward -= this.#costRate * (next - view.now);
      discount *= Math.exp(Math.min(0, view.now - next) / preset.horizonSeconds(scales));
      simulation.advanceTo(next);
      simulation.decide();
    }
    return { reward, discount, observation: this.#choice };
  }
}

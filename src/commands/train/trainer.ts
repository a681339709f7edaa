import { createHash } from "node:crypto";
import { Random } from "../../core/random.ts";
import type { Losses } from "../../learn/reinforcement/learner.ts";
import { type LearnerName, Practice } from "../../learn/reinforcement/practice.ts";
import { type Agent, agentSchedule } from "../../schedule/agent/agent.ts";
import { hashOf } from "../replay/provenance.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { Environment } from "./environment.ts";
import { EPISODE_JOBS, type Ground } from "./ground.ts";
import { HeldOut } from "./held-out.ts";
import { PRESETS } from "./presets.ts";
import type { CurvePoint } from "./result.ts";

/** A trial comes after this many steps, or this share of all steps so far if that is more. */
const TRIAL_STEPS = 40_000;
const TRIAL_SHARE = 0.04;

/** Trains an agent, tries it on the held-out jobs now and then, and keeps the best. */
export class Trainer {
  readonly heldOut: HeldOut;
  /** Equal for two trainers only if one may go on from the other's checkpoint. */
  readonly task: string;
  curve: CurvePoint[] = [];
  readonly #blank: Omit<Agent, "weights">;
  readonly #practiceFrom: (steps: number) => Practice;
  #practice: Practice;
  #bestWeights: Float32Array = new Float32Array(0);
  #losses: Partial<Record<keyof Losses, number>> = {};
  #updates = 0;

  constructor(
    { stretches, nodes, preset: presetName }: Ground,
    learner: LearnerName,
    seed: number,
  ) {
    const preset = PRESETS[presetName];
    this.heldOut = new HeldOut(stretches, nodes);
    const { training } = this.heldOut;
    const scales = training.scales();
    this.#blank = {
      sight: preset.sight,
      draws: preset.draws,
      scales,
      hidden: preset.learning.hidden,
    };
    const settings = [hashOf(stretches.cut(0, stretches.jobs)), nodes, preset, learner, seed];
    this.task = createHash("sha256").update(JSON.stringify(settings)).digest("hex");
    this.#practiceFrom = (steps) => {
      const random = new Random(seed + steps * 2 ** 20);
      const episodes = { stretches: training, episodeJobs: EPISODE_JOBS, random: random.fork() };
      const environment = new Environment({ ...episodes, nodes, preset, scales });
      return new Practice(environment, learner, preset.learning, random, steps);
    };
    this.#practice = this.#practiceFrom(0);
  }

  get steps(): number {
    return this.#practice.steps;
  }

  get isTrialDue(): boolean {
    const last = this.curve[this.curve.length - 1].steps;
    return this.steps >= last + Math.max(TRIAL_STEPS, TRIAL_SHARE * last);
  }

  /** Of equals, the earliest. */
  get best(): CurvePoint {
    return this.curve.reduce((best, point) => (point.slowdown < best.slowdown ? point : best));
  }

  get bestAgent(): Agent {
    return { ...this.#blank, weights: this.#bestWeights };
  }

  get checkpoint(): Checkpoint {
    const { task, curve } = this;
    return { task, state: this.#practice.state, curve, bestWeights: this.#bestWeights };
  }

  resume({ state, curve, bestWeights }: Checkpoint): void {
    this.curve = [...curve];
    this.#bestWeights = bestWeights;
    this.#practice = this.#practiceFrom(curve[curve.length - 1].steps);
    for (const [index, values] of this.#practice.state.entries()) values.set(state[index]);
  }

  advance(): void {
    const losses = this.#practice.advance();
    if (losses === undefined) return;
    this.#updates++;
    for (const name of ["actorLoss", "criticLoss", "entropy", "temperature"] as const) {
      const [value, mean = 0] = [losses[name], this.#losses[name]];
      if (value !== undefined) this.#losses[name] = mean + (value - mean) / this.#updates;
    }
  }

  /** Tries the agent as it now is. */
  trial(cpuSeconds: number): void {
    const weights = this.#practice.weights.slice();
    const measures = this.heldOut.score(agentSchedule({ ...this.#blank, weights }));
    const { meanBoundedSlowdown: slowdown, longestWaitSeconds } = measures;
    const point = { steps: this.steps, cpuSeconds, slowdown, longestWaitSeconds, ...this.#losses };
    this.curve.push(point);
    if (this.best === point) this.#bestWeights = weights;
    this.#losses = {};
    this.#updates = 0;
  }
}

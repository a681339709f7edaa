import { afterEach, expect, test, vi } from "vitest";
import { Random } from "../../core/random.ts";
import { Actor } from "./actor.ts";
import { Critic } from "./critic.ts";
import type { LearnerSettings } from "./learner.ts";
import { type LearnerName, Practice } from "./practice.ts";
import { blankObservation, type Step, type Task } from "./task.ts";

const DOORS = 4;

/**
 * A corridor of doors. At each, a sign says which of two levers opens it. That costs 1, and the
 * other lever ends the episode for nothing. Only the last door pays, so greed learns to give up.
 */
class Corridor implements Task {
  readonly shape = { width: 8, mostActions: 2, hasRowPerAction: false };
  readonly #observation = blankObservation(this.shape);
  readonly #random = new Random(5);
  #door = 0;
  #lever = 0;

  reset() {
    return this.#face(0);
  }

  step(action: number): Step {
    if (action !== this.#lever) return { reward: 0, discount: 0, observation: undefined };
    if (this.#door === DOORS - 1) return { reward: 20, discount: 0, observation: undefined };
    return { reward: -1, discount: 0.99, observation: this.#face(this.#door + 1) };
  }

  #face(door: number) {
    [this.#door, this.#lever] = [door, this.#random.below(2)];
    this.#observation.features.fill(0)[2 * door + this.#lever] = 1;
    return this.#observation;
  }
}

const SETTINGS: LearnerSettings = {
  hidden: [16],
  learningRate: 0.02,
  coolingSteps: 10_000,
  batchSize: 32,
  memorySteps: 4000,
  returnSteps: 1,
  warmUpSteps: 500,
  stepsPerUpdate: 8,
  entropyShares: [0.6, 0.1],
  firstTemperature: 0.1,
  temperatureRate: 0.01,
  leastTemperature: 0,
  targetShare: 0.1,
  targetEvery: 1,
};

/** The share of 100 episodes in which the trained policy reaches the end. By luck it is 1 in 16. */
function successAfterTraining(learner: LearnerName, seed: number, changes = {}): number {
  // Without a memory to go back to, a2c gives up for good unless its returns reach further.
  const settings = { ...SETTINGS, returnSteps: learner === "a2c" ? 3 : 1, ...changes };
  const practice = new Practice(new Corridor(), learner, settings, new Random(seed));
  while (practice.steps < (learner === "sac" ? 6000 : 60_000)) practice.advance();
  const { actor } = practice.learner;
  actor.network.parameters.set(practice.weights);
  const corridor = new Corridor();
  let successes = 0;
  for (let episode = 0; episode < 100; episode++) {
    let step: Step = { reward: 0, discount: 1, observation: corridor.reset() };
    while (step.observation) step = corridor.step(actor.best(step.observation));
    if (step.reward > 0) successes++;
  }
  return successes / 100;
}

afterEach(() => vi.restoreAllMocks());

test.each(["sac", "reinforce", "a2c"] as const)(
  "%s learns to pay now for a later reward",
  (learner) => {
    for (const seed of [1, 2, 3]) expect(successAfterTraining(learner, seed)).toBe(1);
  },
);

test("it fails when the target critics are never updated", () => {
  expect(successAfterTraining("sac", 1, { targetShare: 0 })).toBeLessThan(0.5);
});

test("it fails when the critics learn about the wrong action", () => {
  const { backward } = Critic.prototype;
  vi.spyOn(Critic.prototype, "backward").mockImplementation(function (
    this: Critic,
    batch,
    taken,
    targets,
  ) {
    return backward.call(
      this,
      batch,
      taken.map((at) => at ^ 1),
      targets,
    );
  });
  expect(successAfterTraining("sac", 1)).toBeLessThan(0.5);
});

test.each(["sac", "reinforce", "a2c"] as const)(
  "%s fails when the actor climbs its loss",
  (learner) => {
    const { backward } = Actor.prototype;
    vi.spyOn(Actor.prototype, "backward").mockImplementation(function (
      this: Actor,
      batch,
      costs,
      temperature,
    ) {
      return backward.call(
        this,
        batch,
        costs.map((cost) => -cost),
        temperature,
      );
    });
    expect(successAfterTraining(learner, 1)).toBeLessThan(0.5);
  },
);

test("the temperature holds the entropy at its aim", () => {
  const settings = { ...SETTINGS, firstTemperature: 1, entropyShares: [0.7, 0.7] as const };
  const practice = new Practice(new Corridor(), "sac", settings, new Random(1));
  while (practice.steps < 10_000) practice.advance();
  const entropies = Array.from({ length: 200 }, () => practice.advance()?.entropy ?? NaN);
  const mean = entropies.reduce((total, entropy) => total + entropy / 200, 0);
  expect(mean / Math.log(2)).toBeCloseTo(0.7, 1);
});

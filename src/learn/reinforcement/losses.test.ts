import { describe, expect, test } from "vitest";
import { Random } from "../../core/random.ts";
import { Workspace } from "../compute/workspace.ts";
import { gradientError } from "../network/gradients.fixture.ts";
import { Actor } from "./actor.ts";
import { Batch } from "./batch.ts";
import { Critic } from "./critic.ts";
import { blankObservation, FORBIDDEN } from "./task.ts";

const STATES = 6;

describe.each([true, false])("with a row for each action: %s", (hasRowPerAction) => {
  function setUp() {
    const shape = { width: 8, mostActions: 4, hasRowPerAction };
    const [workspace, random] = [new Workspace(), new Random(3)];
    const batch = new Batch(workspace, shape, STATES);
    const observation = blankObservation(shape);
    const scramble = (values: Float32Array) => {
      values.set(values.map(() => random.normal() / 2));
      return values;
    };
    for (let state = 0; state < STATES; state++) {
      const actions = hasRowPerAction ? 2 + (state % 3) : 4;
      scramble(observation.features);
      scramble(observation.prior)[0] = state % 2 ? FORBIDDEN : 0;
      const start = batch.add(observation, actions);
      batch.behaviour.fill(1 / actions, start, start + actions);
    }
    return { workspace, random, batch, observation, scramble };
  }

  test("the actor's gradient is the measured slope", () => {
    const { workspace, batch, scramble } = setUp();
    const actor = new Actor(workspace, batch, [8]);
    scramble(actor.network.parameters);
    const costs = scramble(batch.byAction());
    const loss = () => {
      actor.forward(batch);
      return actor.backward(batch, costs, 0.3);
    };
    loss();
    expect(gradientError(actor.network, loss)).toBeLessThan(0.01);
  });

  test("the critic's gradient is the measured slope", () => {
    const { workspace, batch, scramble } = setUp();
    const critic = new Critic(workspace, batch, [8]);
    scramble(critic.network.parameters);
    const taken = batch.starts.slice(0, STATES).map((start) => start + 1);
    const targets = scramble(new Float32Array(STATES));
    const loss = () => {
      critic.forward(batch);
      return critic.backward(batch, taken, targets);
    };
    loss();
    expect(gradientError(critic.network, loss)).toBeLessThan(0.01);
  });

  test.each([1, 1e6, 1e30])("a masked action is never taken, with weights of %s", (size) => {
    const { workspace, random, batch, observation, scramble } = setUp();
    const actor = new Actor(workspace, batch, [8]);
    observation.prior.set([FORBIDDEN, 0, 0, FORBIDDEN]);
    for (let round = 0; round < 50; round++) {
      actor.network.randomise(random, size);
      scramble(observation.features);
      expect([1, 2]).toContain(actor.best(observation));
      expect([1, 2]).toContain(actor.draw(observation, random));
    }
  });
});

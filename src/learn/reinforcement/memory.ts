import type { Batch } from "./batch.ts";
import { type Observation, rowsOf, type Shape } from "./task.ts";

/** The rewards of some steps in a row, as seen from the first. */
export interface Stretch {
  reward: number;
  /** What a value after them is worth. */
  discount: number;
  /** The step that follows them. */
  next: number;
}

/** The latest steps taken. A step is named by its number since the start. */
export class Memory {
  /** One more than the last step. */
  end: number = 0;
  readonly features: Float32Array;
  readonly prior: Float32Array;
  readonly #shape: Shape;
  readonly #capacity: number;
  readonly #behaviour: Float32Array;
  readonly #actions: Uint8Array;
  readonly #taken: Uint8Array;
  readonly #rewards: Float32Array;
  readonly #discounts: Float32Array;
  readonly #stretch: Stretch = { reward: 0, discount: 0, next: 0 };

  constructor(shape: Shape, capacity: number) {
    this.#shape = shape;
    this.#capacity = capacity;
    this.features = new Float32Array(capacity * rowsOf(shape, shape.mostActions) * shape.width);
    this.prior = new Float32Array(capacity * shape.mostActions);
    this.#behaviour = new Float32Array(capacity * shape.mostActions);
    this.#actions = new Uint8Array(capacity);
    this.#taken = new Uint8Array(capacity);
    this.#rewards = new Float32Array(capacity);
    this.#discounts = new Float32Array(capacity);
  }

  /** The earliest step that is still held. */
  get first(): number {
    return Math.max(0, this.end - this.#capacity);
  }

  /** Begins a step, which `addOutcome` completes. */
  addChoice({ actions, features, prior }: Observation, chances: Float32Array, taken: number): void {
    const slot = this.end % this.#capacity;
    this.features.set(features, slot * features.length);
    for (let action = 0; action < actions; action++) {
      this.prior[slot * prior.length + action] = prior[action];
      this.#behaviour[slot * prior.length + action] = chances[action];
    }
    this.#actions[slot] = actions;
    this.#taken[slot] = taken;
  }

  addOutcome(reward: number, discount: number): void {
    const slot = this.end++ % this.#capacity;
    this.#rewards[slot] = reward;
    this.#discounts[slot] = discount;
  }

  /** Adds a step's state to a batch, and returns the place there of the action that was taken. */
  recall(step: number, batch: Batch): number {
    const slot = step % this.#capacity;
    const start = batch.add(this, this.#actions[slot], slot);
    for (let action = 0; action < this.#actions[slot]; action++) {
      batch.behaviour[start + action] = this.#behaviour[slot * this.#shape.mostActions + action];
    }
    return start + this.#taken[slot];
  }

  /** About how large a sum of discounted rewards is, going by the steps that are held. */
  usualReturn(): number {
    let [rewards, fading] = [0, 0];
    for (let slot = 0; slot < this.end - this.first; slot++) {
      rewards += Math.abs(this.#rewards[slot]);
      fading += 1 - this.#discounts[slot];
    }
    return rewards / Math.max(1, fading) || 1;
  }

  /** The record is reused. */
  stretch(from: number, steps: number): Stretch {
    let [reward, discount] = [0, 1];
    for (let step = from; step < from + steps && discount > 0; step++) {
      reward += discount * this.#rewards[step % this.#capacity];
      discount *= this.#discounts[step % this.#capacity];
    }
    const stretch = this.#stretch;
    [stretch.reward, stretch.discount, stretch.next] = [reward, discount, from + steps];
    return stretch;
  }
}

import type { Plan } from "../core/policies.ts";

const NONE_DUE: readonly number[] = [];

/** A few times to come, each under a handle. The engine forgets wakes, so they are asked for here. */
export class Alarms {
  readonly #times = new Map<number, number>();
  #first = Infinity;
  #asked = NaN;

  set(handle: number, time: number): void {
    this.#times.set(handle, time);
    this.#first = Math.min(this.#first, time);
  }

  /** Leaves an alarm that is already set as it is. */
  setOnce(handle: number, time: number): void {
    if (!this.#times.has(handle)) this.set(handle, time);
  }

  takeDue(now: number): readonly number[] {
    if (now < this.#first) return NONE_DUE;
    const due: number[] = [];
    this.#first = Infinity;
    for (const [handle, time] of this.#times) {
      if (time > now) this.#first = Math.min(this.#first, time);
      else if (this.#times.delete(handle)) due.push(handle);
    }
    return due;
  }

  askToWake(plan: Plan): void {
    if (this.#first === this.#asked) return;
    this.#asked = this.#first;
    plan.wakeAt(this.#first);
  }
}

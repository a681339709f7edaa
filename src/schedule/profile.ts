import { widened } from "../core/columns.ts";
import { type Resources, WHOLE } from "../core/nodes.ts";

const [TIME, CPUS, MEMORY, GPUS, STEP] = [0, 1, 2, 3, 4];
const SPARE = 1024 * STEP;

/** Resources for a length of time. */
export interface Need extends Resources {
  readonly seconds: number;
}

/** What is free from now on, as steps in time. The last step lasts for ever. */
export class Profile {
  /** Each step's time and amounts in turn, and after the last, a step that begins at Infinity. */
  #steps = new Float64Array(SPARE);
  #first = 0;
  #end = 0;

  reset(now: number, { cpus, memoryBytes, gpus }: Resources): void {
    this.#steps.set([now, cpus, memoryBytes, gpus, Infinity, -1, -1, -1]);
    this.#first = 0;
    this.#end = STEP;
  }

  /** Forgets the past. */
  advanceTo(now: number): void {
    this.#first = this.#stepAt(now, this.#first);
    this.#steps[this.#first + TIME] = now;
  }

  /**
   * The earliest time, from `from` to `to`, at which the need fits for its whole length or until
   * `heldFrom`, whichever is sooner. If there is none, `heldFrom`.
   */
  earliest(need: Need, from: number, to: number, heldFrom: number): number {
    const steps = this.#steps;
    const { seconds } = need;
    const cpus = need.cpus * WHOLE;
    const memoryBytes = need.memoryBytes * WHOLE;
    const gpus = need.gpus * WHOLE;
    const needsMore = memoryBytes + gpus > 0;
    const latest = Math.min(to, heldFrom);
    let at = this.#stepAt(from, this.#first);
    for (; steps[at] < latest; at += STEP) {
      if (steps[at + CPUS] < cpus) continue;
      const start = steps[at];
      const end = Math.min(start + seconds, heldFrom);
      while (
        steps[at + CPUS] >= cpus &&
        (!needsMore || (steps[at + MEMORY] + 1 >= memoryBytes && steps[at + GPUS] + 1e-6 >= gpus))
      ) {
        at += STEP;
        if (steps[at] >= end) return start;
      }
    }
    return heldFrom;
  }

  /** Takes (-1) or gives back (1) resources between two times. */
  change(need: Resources, from: number, to: number, sign: number): void {
    if (!(to > from && to > this.#steps[this.#first + TIME])) return;
    if (this.#end + 3 * STEP > this.#steps.length) this.#makeRoom();
    const first = this.#split(this.#stepAt(from, this.#first), from);
    const last = this.#split(this.#stepAt(to, first), to);
    const steps = this.#steps;
    const cpus = sign * need.cpus;
    const memoryBytes = sign * need.memoryBytes;
    const gpus = sign * need.gpus;
    for (let at = first; at < last; at += STEP) {
      steps[at + CPUS] += cpus;
      if (memoryBytes !== 0) steps[at + MEMORY] += memoryBytes;
      if (gpus !== 0) steps[at + GPUS] += gpus;
    }
    this.#merge(last);
    this.#merge(first);
  }

  /** The step that holds a time, from the step `least` on. */
  #stepAt(time: number, least: number): number {
    const steps = this.#steps;
    if (time < steps[least + STEP]) return least;
    let low = least / STEP;
    for (let high = this.#end / STEP; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if (steps[middle * STEP] <= time) low = middle;
      else high = middle;
    }
    return low * STEP;
  }

  /** Drops the steps of the past, and leaves as much room again as the others take. */
  #makeRoom(): void {
    const kept = this.#steps.subarray(this.#first, this.#end + STEP);
    this.#steps = widened(kept, 2 * kept.length + SPARE);
    this.#end -= this.#first;
    this.#first = 0;
  }

  /** Makes a step begin at a time within the step `at`, and returns it. */
  #split(at: number, time: number): number {
    if (this.#steps[at] >= time) return at;
    this.#end += STEP;
    this.#steps.copyWithin(at + STEP, at, this.#end);
    this.#steps[at + STEP] = time;
    return at + STEP;
  }

  /** Joins a step to the one before, if they are alike. */
  #merge(at: number): void {
    const steps = this.#steps;
    if (at === this.#first || Math.abs(steps[at + CPUS] - steps[at - STEP + CPUS]) > 1e-9) return;
    if (steps[at + MEMORY] !== steps[at - STEP + MEMORY]) return;
    if (steps[at + GPUS] !== steps[at - STEP + GPUS]) return;
    steps.copyWithin(at, at + STEP, this.#end + STEP);
    this.#end -= STEP;
  }
}

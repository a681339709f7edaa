import { KERNEL_NAMES, type KernelName, type Kernels } from "./kernels.ts";

// The counters that threads fight over sit on cache lines of their own.
const UNCLAIMED = 0;
const UNFINISHED = 16;
const KERNEL = 32;
const VALUE_COUNT = 33;
const FAILED = 34;
const COUNTERS = 48;
const MOST_VALUES = 24;

/** Waking a thread takes about as long as a small task, so look this often before sleeping. */
const LOOKS_BEFORE_SLEEP = 20_000;

/**
 * Where one thread posts a kernel's tasks and any thread takes them. The poster takes tasks too,
 * so it never waits for a thread that has yet to start or to wake.
 */
export class TaskBoard {
  readonly buffer: SharedArrayBuffer;
  readonly #counters: Int32Array;
  readonly #values: Float64Array;
  readonly #kernels: Kernels;

  constructor(
    kernels: Kernels,
    buffer: SharedArrayBuffer = new SharedArrayBuffer(COUNTERS * 4 + MOST_VALUES * 8),
  ) {
    this.buffer = buffer;
    this.#counters = new Int32Array(buffer, 0, COUNTERS);
    this.#values = new Float64Array(buffer, COUNTERS * 4);
    this.#kernels = kernels;
  }

  /** Returns once every task is done. */
  post(kernel: KernelName, tasks: number, values: readonly number[]): void {
    const counters = this.#counters;
    this.#values.set(values);
    counters[KERNEL] = KERNEL_NAMES.indexOf(kernel);
    counters[VALUE_COUNT] = values.length;
    Atomics.store(counters, UNFINISHED, tasks);
    Atomics.store(counters, UNCLAIMED, tasks);
    Atomics.notify(counters, UNCLAIMED, tasks - 1);

    this.#takeTasks();
    for (let left = Atomics.load(counters, UNFINISHED); left > 0; ) {
      left = this.#awaitChange(UNFINISHED, left);
    }
    if (Atomics.exchange(counters, FAILED, 0)) throw new Error(`The kernel ${kernel} failed.`);
  }

  serve(): never {
    for (;;) {
      this.#awaitChange(UNCLAIMED, 0);
      this.#takeTasks();
    }
  }

  #takeTasks(): void {
    const counters = this.#counters;
    for (;;) {
      const left = Atomics.load(counters, UNCLAIMED);
      if (left === 0) return;
      if (Atomics.compareExchange(counters, UNCLAIMED, left, left - 1) !== left) continue;
      // The posting cannot change while a claimed task is unfinished, so it is safe to read.
      const values = [left - 1];
      for (let index = 0; index < counters[VALUE_COUNT]; index++) values.push(this.#values[index]);
      try {
        this.#kernels[KERNEL_NAMES[counters[KERNEL]]](...values);
      } catch {
        Atomics.store(counters, FAILED, 1);
      }
      if (Atomics.sub(counters, UNFINISHED, 1) === 1) Atomics.notify(counters, UNFINISHED);
    }
  }

  #awaitChange(counter: number, from: number): number {
    for (let look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
      const value = Atomics.load(this.#counters, counter);
      if (value !== from) return value;
    }
    Atomics.wait(this.#counters, counter, from);
    return Atomics.load(this.#counters, counter);
  }
}

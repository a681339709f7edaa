import { Worker } from "node:worker_threads";
import { type KernelName, type Kernels, kernelsOver } from "./kernels.ts";
import { TaskBoard } from "./task-board.ts";

const PAGE_BYTES = 2 ** 16;
const MOST_PAGES = 2 ** 16;
const CACHE_LINE_BYTES = 64;
const WORKER = new URL("../../../dist/learn/compute/task-worker.js", import.meta.url);

/** A fit of fewer steps than this ends before another thread could start. */
const STEPS_WORTH_A_THREAD = 2e7;

interface ArrayKind<Values> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Values;
  readonly BYTES_PER_ELEMENT: number;
}

/** The memory that kernels work in, and the threads that run them. */
export class Workspace {
  readonly #memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
  readonly kernels: Kernels = kernelsOver(this.#memory);
  /** The first page holds the kernels' constants. */
  #usedBytes = PAGE_BYTES;
  #threads = 1;
  #workers: Worker[] = [];
  #board = new TaskBoard(this.kernels);

  get threads(): number {
    return this.#threads;
  }

  /** An array of zeros. Kernels take its `byteOffset`. */
  allocate<Values>(Kind: ArrayKind<Values>, length: number): Values {
    const address = this.#usedBytes;
    const bytes =
      Math.ceil((length * Kind.BYTES_PER_ELEMENT) / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
    const pages = Math.ceil((address + bytes) / PAGE_BYTES);
    if (pages >= MOST_PAGES) throw new RangeError("The fit needs over 4 GiB. Use fewer rows.");
    const heldBytes = this.#memory.buffer.byteLength;
    if (pages * PAGE_BYTES > heldBytes) this.#memory.grow(pages - heldBytes / PAGE_BYTES);
    this.#usedBytes += bytes;
    new Uint8Array(this.#memory.buffer, address, Math.min(bytes, heldBytes - address)).fill(0);
    return new Kind(this.#memory.buffer, address, length);
  }

  copyOf(values: ArrayLike<number>): Float32Array {
    const copy = this.allocate(Float32Array, values.length);
    copy.set(values);
    return copy;
  }

  /** Gives up every array. */
  clear(): void {
    this.#usedBytes = PAGE_BYTES;
  }

  useThreads(threads: number): void {
    this.#threads = threads;
    if (threads === 1 || threads === this.#workers.length + 1) return;
    for (const worker of this.#workers) void worker.terminate();
    this.#board = new TaskBoard(this.kernels);
    const workerData = { memory: this.#memory, board: this.#board.buffer };
    this.#workers = Array.from({ length: threads - 1 }, () => {
      const worker = new Worker(WORKER, { workerData, execArgv: [] });
      worker.unref();
      return worker;
    });
  }

  /**
   * Calls `kernel(task, ...values)` for each task. No task may depend on another, and none on the
   * number of threads: that is what makes a result the same on every machine.
   */
  runTasks(kernel: KernelName, tasks: number, values: readonly number[]): void {
    if (this.#threads > 1 && tasks > 1) this.#board.post(kernel, tasks, values);
    else for (let task = 0; task < tasks; task++) this.kernels[kernel](task, ...values);
  }
}

let scratch: Workspace | undefined;

/** An empty workspace for one fit. Fits are synchronous, so they can all reuse the same one. */
export function scratchWorkspace(mostThreads: number, steps: number): Workspace {
  scratch ??= new Workspace();
  scratch.clear();
  scratch.useThreads(steps < STEPS_WORTH_A_THREAD ? 1 : mostThreads);
  return scratch;
}

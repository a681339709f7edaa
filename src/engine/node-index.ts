import { NONE, type NodeId } from "../core/jobs.ts";

/** The usual counts of CPUs in a request. */
const CPU_STEPS = [0, 0.001, 0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
const MEMORY = 2;

/**
 * Finds the first node with enough free, without visiting the others: a binary tree in which each
 * branch holds the most that any node below it has. In a full cluster some nodes have CPUs left
 * and others memory, so the most memory is kept apart for each step of free CPUs.
 */
export class NodeIndex {
  readonly #leaves: number;
  readonly #steps: readonly number[];
  readonly #width: number;
  /** CPUs, GPUs, then memory by step, for each branch in turn. A closed node has -1 of each. */
  readonly #most: Float64Array;

  /** `mostCpus` is that of the largest node, or 0 if memory is not counted. */
  constructor(nodeCount: number, mostCpus: number) {
    this.#leaves = 1 << Math.ceil(Math.log2(Math.max(1, nodeCount)));
    this.#steps = CPU_STEPS.filter((step) => step <= mostCpus);
    this.#width = MEMORY + this.#steps.length;
    this.#most = new Float64Array(2 * this.#leaves * this.#width).fill(-1);
  }

  set(node: NodeId, cpus: number, memoryBytes: number, gpus: number): void {
    const most = this.#most;
    const width = this.#width;
    let branch = this.#leaves + node;
    most[branch * width] = cpus;
    most[branch * width + 1] = gpus;
    for (let step = 0; step < this.#steps.length; step++) {
      most[branch * width + MEMORY + step] = cpus + 1e-6 >= this.#steps[step] ? memoryBytes : -1;
    }
    for (let hasChanged = true; hasChanged && branch > 1; ) {
      branch >>= 1;
      hasChanged = false;
      for (let at = branch * width, left = 2 * at, end = at + width; at < end; at++, left++) {
        const greater = Math.max(most[left], most[left + width]);
        if (greater === most[at]) continue;
        most[at] = greater;
        hasChanged = true;
      }
    }
  }

  /** The first node from `from` on with at least this much, or NONE. */
  find(from: NodeId, cpus: number, memoryBytes: number, gpus: number): NodeId {
    const most = this.#most;
    const width = this.#width;
    if (from >= this.#leaves || most[width] < cpus) return NONE;
    let step = this.#steps.length - 1;
    while (this.#steps[step] > cpus + 5e-7) step--;
    let branch = from === 0 ? 1 : this.#leaves + from;
    for (;;) {
      const at = branch * width;
      if (most[at] >= cpus && most[at + 1] >= gpus && most[at + MEMORY + step] >= memoryBytes) {
        if (branch >= this.#leaves) return branch - this.#leaves;
        branch *= 2;
      } else {
        while (branch & 1) branch >>= 1;
        if (branch === 0) return NONE;
        branch++;
      }
    }
  }
}

import { NONE, type NodeId } from "../core/jobs.ts";

/**
 * Finds the first node with enough free, without visiting the others: a binary tree in which each
 * branch holds the most of each resource that any node below it has.
 */
export class NodeIndex {
  readonly #leaves: number;
  /** CPUs, memory and GPUs for each branch in turn. A closed node has -1 of each. */
  readonly #most: Float64Array;

  constructor(nodeCount: number) {
    this.#leaves = 2 ** Math.ceil(Math.log2(Math.max(1, nodeCount)));
    this.#most = new Float64Array(this.#leaves * 6).fill(-1);
  }

  set(node: NodeId, cpus: number, memoryBytes: number, gpus: number): void {
    const most = this.#most;
    let branch = this.#leaves + node;
    most[branch * 3] = cpus;
    most[branch * 3 + 1] = memoryBytes;
    most[branch * 3 + 2] = gpus;
    for (branch >>= 1; branch > 0; branch >>= 1) {
      for (let resource = 0; resource < 3; resource++) {
        const left = branch * 6 + resource;
        most[branch * 3 + resource] = Math.max(most[left], most[left + 3]);
      }
    }
  }

  /** The first node from `from` on with at least this much, or NONE. */
  find(from: NodeId, cpus: number, memoryBytes: number, gpus: number): NodeId {
    if (from >= this.#leaves) return NONE;
    const most = this.#most;
    let branch = from === 0 ? 1 : this.#leaves + from;
    for (;;) {
      const at = branch * 3;
      if (most[at] >= cpus && most[at + 1] >= memoryBytes && most[at + 2] >= gpus) {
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

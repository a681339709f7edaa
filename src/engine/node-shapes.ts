import { type NodeSpec, type Resources, WHOLE } from "../core/nodes.ts";

export interface Demand {
  cpus: number;
  memoryBytes: number;
  gpus: number;
  /** 0 lets a job that is too large for any one node spread over as many as it takes. */
  nodeCount: number;
}

interface Shape extends Resources {
  readonly maxLimitSeconds: number;
  count: number;
}

/** How much of a demand, from 0 up, these amounts could hold. */
export function shareHeld(demand: Demand, cpus: number, memoryBytes: number, gpus: number): number {
  return Math.min(
    demand.cpus > 0 ? cpus / demand.cpus : Infinity,
    demand.memoryBytes > 0 ? memoryBytes / demand.memoryBytes : Infinity,
    demand.gpus > 0 ? gpus / demand.gpus : Infinity,
  );
}

/** What a set of nodes could ever hold. Equal nodes are counted, so a large cluster is no slower. */
export class NodeShapes {
  readonly #shapes: Shape[];
  readonly longestLimitSeconds: number;

  constructor(nodes: readonly NodeSpec[]) {
    const shapes = new Map<string, Shape>();
    for (const { cpus, memoryBytes, gpus, maxLimitSeconds = Infinity } of nodes) {
      const key = `${cpus} ${memoryBytes} ${gpus} ${maxLimitSeconds}`;
      const shape = shapes.get(key) ?? { cpus, memoryBytes, gpus, maxLimitSeconds, count: 0 };
      shapes.set(key, shape);
      shape.count++;
    }
    this.#shapes = [...shapes.values()].sort((one, other) => other.memoryBytes - one.memoryBytes);
    this.longestLimitSeconds = this.#shapes.reduce(
      (longest, shape) => Math.max(longest, shape.maxLimitSeconds),
      0,
    );
  }

  /** Whether some `count` nodes could each hold an equal part of the demand. */
  holdEvenly(demand: Demand, count: number): boolean {
    let found = 0;
    for (const { cpus, memoryBytes, gpus, count: nodes } of this.#shapes) {
      if (shareHeld(demand, cpus, memoryBytes, gpus) * count >= WHOLE) found += nodes;
      if (found >= count) return true;
    }
    return false;
  }

  hold(demand: Demand): boolean {
    if (this.holdEvenly(demand, Math.max(1, demand.nodeCount))) return true;
    if (demand.nodeCount > 0) return false;
    let held = 0;
    for (const { cpus, memoryBytes, gpus, count } of this.#shapes) {
      held += shareHeld(demand, cpus, memoryBytes, gpus) * count;
    }
    return held >= WHOLE;
  }

  /** The most memory that a job of this many CPUs, GPUs and nodes could have. */
  largestMemoryBytes({ cpus, gpus, nodeCount }: Demand): number {
    const withoutMemory: Demand = { cpus, gpus, nodeCount, memoryBytes: 0 };
    const count = Math.max(1, nodeCount);
    let found = 0;
    let spreadBytes = 0;
    for (const shape of this.#shapes) {
      const share = shareHeld(withoutMemory, shape.cpus, shape.memoryBytes, shape.gpus);
      if (share * count >= WHOLE) found += shape.count;
      if (found >= count) return shape.memoryBytes * count;
      if (share > 0) spreadBytes += shape.memoryBytes * shape.count;
    }
    return nodeCount === 0 ? spreadBytes : 0;
  }
}

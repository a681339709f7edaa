import type { Slice } from "../core/decisions.ts";
import { NONE, type NodeId } from "../core/jobs.ts";
import { type Fit, type NodeColumns, type NodeSpec, WHOLE } from "../core/nodes.ts";
import { NodeIndex } from "./node-index.ts";
import { type Demand, NodeShapes, shareHeld } from "./node-shapes.ts";

/** A job that spreads takes no sliver of a node smaller than this share of itself. */
const LEAST_SHARE = 1e-6;

/** The nodes that some jobs may use, and the search for room on them. */
export class Partition {
  readonly number: number;
  readonly shapes: NodeShapes;
  readonly #free: NodeColumns;
  readonly #index: NodeIndex;
  /** 1 for a member that is up and not avoided. */
  readonly #isOpen: Uint8Array;

  /** `free` covers the whole cluster. Members join by `open`. */
  constructor(number: number, members: readonly NodeSpec[], free: NodeColumns) {
    const mostCpus = members.reduce(
      (most, node) => (node.memoryBytes === Infinity ? most : Math.max(most, node.cpus)),
      0,
    );
    this.number = number;
    this.shapes = new NodeShapes(members);
    this.#free = free;
    this.#index = new NodeIndex(free.cpus.length, mostCpus);
    this.#isOpen = new Uint8Array(free.cpus.length);
  }

  /** Offers a node to searches, with what is now free on it. */
  open(node: NodeId): void {
    const { cpus, memoryBytes, gpus } = this.#free;
    this.#isOpen[node] = 1;
    this.#index.set(
      node,
      Math.max(0, cpus[node]),
      Math.max(0, memoryBytes[node]),
      Math.max(0, gpus[node]),
    );
  }

  close(node: NodeId): void {
    this.#isOpen[node] = 0;
    this.#index.set(node, -1, -1, -1);
  }

  /** The first nodes, from `from` on, that hold the demand. `whole` has each node as a placement. */
  search(
    demand: Demand,
    from: NodeId,
    shunned: NodeId,
    whole: readonly (readonly Slice[])[],
  ): readonly Slice[] | undefined {
    const evenShare = this.#evenShare(demand);
    let slices: Slice[] | undefined;
    let node = from - 1;
    for (let left = 1; left > 1 - WHOLE; ) {
      node = this.#find(node + 1, demand, evenShare);
      if (node === NONE) return undefined;
      if (node === shunned) continue;
      const share = evenShare || Math.min(left, this.#shareFree(demand, node));
      if (share === 1) return whole[node];
      slices ??= [];
      slices.push({ node, share });
      left -= share;
    }
    return slices;
  }

  fitOf(demand: Demand): Fit {
    const evenShare = this.#evenShare(demand);
    const counted = (held: number): number => {
      if (evenShare > 0) return held >= evenShare * WHOLE ? evenShare : 0;
      return held >= LEAST_SHARE * WHOLE ? held : 0;
    };
    return {
      shareOn: (node, cpus, memoryBytes, gpus) =>
        this.#isOpen[node] ? counted(shareHeld(demand, cpus, memoryBytes, gpus)) : 0,
      shareFree: () => {
        let share = 0;
        let node = this.#find(0, demand, evenShare);
        for (; node !== NONE; node = this.#find(node + 1, demand, evenShare)) {
          share += counted(this.#shareFree(demand, node));
        }
        return share;
      },
    };
  }

  /** The share of a job that each of its nodes takes, or 0 if it spreads over whatever is free. */
  #evenShare(demand: Demand): number {
    if (demand.nodeCount > 0) return 1 / demand.nodeCount;
    return this.shapes.holdEvenly(demand, 1) ? 1 : 0;
  }

  #find(from: NodeId, { cpus, memoryBytes, gpus }: Demand, evenShare: number): NodeId {
    const least = (evenShare || LEAST_SHARE) * WHOLE;
    return this.#index.find(from, cpus * least, memoryBytes * least, gpus * least);
  }

  #shareFree(demand: Demand, node: NodeId): number {
    const { cpus, memoryBytes, gpus } = this.#free;
    return shareHeld(demand, cpus[node], memoryBytes[node], gpus[node]);
  }
}

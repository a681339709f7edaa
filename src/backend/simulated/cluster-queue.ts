import type { Slice } from "../../core/decisions.ts";
import type { AttemptId, JobId, NodeId } from "../../core/jobs.ts";
import { addUnder } from "../../core/lists.ts";
import { type NodeSpec, WHOLE } from "../../core/nodes.ts";

/** A released attempt, as a cluster that places jobs knows it. */
export interface Ticket {
  readonly attempt: AttemptId;
  readonly job: JobId;
  readonly cpus: number;
  readonly gpus: number;
  memoryBytes: number;
  limitSeconds: number;
  /** Its partition, if the cluster has one of that name. */
  readonly queue: string;
  /** Kept off, unless the attempt could not run without them. */
  readonly shunnedNodes: readonly NodeId[];
}

/** A pass looks at no more than this many attempts that do not fit, as a real scheduler's does. */
const DEPTH = 50;
const RESOURCES = ["cpus", "memoryBytes", "gpus"] as const;

type Room = { -readonly [Resource in (typeof RESOURCES)[number]]: number };

function shareIn(room: Room, ticket: Ticket): number {
  return Math.min(
    1,
    ticket.cpus > 0 ? room.cpus / ticket.cpus : 1,
    ticket.memoryBytes > 0 ? room.memoryBytes / ticket.memoryBytes : 1,
    ticket.gpus > 0 ? room.gpus / ticket.gpus : 1,
  );
}

/** The scheduler of a cluster that places jobs itself: in order of release, on the first fit. */
export class ClusterQueue {
  /** Whether a pass might start anything. */
  isStirred: boolean = false;
  readonly #nodes: readonly NodeSpec[];
  readonly #everyNode: readonly NodeId[];
  readonly #byPartition = new Map<string, NodeId[]>();
  readonly #free: Room[];
  readonly #isClosed: (node: NodeId) => boolean;
  readonly #waiting = new Map<AttemptId, Ticket>();
  readonly #running = new Map<AttemptId, [Ticket, readonly Slice[]]>();

  constructor(nodes: readonly NodeSpec[], isClosed: (node: NodeId) => boolean) {
    this.#nodes = nodes;
    this.#everyNode = [...nodes.keys()];
    for (const [node, { partitions }] of nodes.entries()) {
      for (const name of new Set(partitions)) addUnder(this.#byPartition, name, node);
    }
    this.#free = nodes.map(({ cpus, memoryBytes, gpus }) => ({ cpus, memoryBytes, gpus }));
    this.#isClosed = isClosed;
  }

  submit(ticket: Ticket): void {
    this.#waiting.set(ticket.attempt, ticket);
    this.isStirred = true;
  }

  waiting(attempt: AttemptId): Ticket | undefined {
    return this.#waiting.get(attempt);
  }

  /** Whether it was still waiting. */
  withdraw(attempt: AttemptId): boolean {
    return this.#waiting.delete(attempt);
  }

  placementOf(attempt: AttemptId): readonly Slice[] {
    return this.#running.get(attempt)?.[1] ?? [];
  }

  ended(attempt: AttemptId): void {
    const running = this.#running.get(attempt);
    if (running !== undefined) this.#count(...running, 1);
    this.#running.delete(attempt);
    this.isStirred = true;
  }

  pass(start: (ticket: Ticket, placement: readonly Slice[]) => void): void {
    this.isStirred = false;
    let passedOver = 0;
    for (const ticket of this.#waiting.values()) {
      const placement = this.#place(ticket);
      if (placement === undefined) {
        if (++passedOver === DEPTH) return;
        continue;
      }
      this.#waiting.delete(ticket.attempt);
      this.#running.set(ticket.attempt, [ticket, placement]);
      this.#count(ticket, placement, -1);
      start(ticket, placement);
    }
  }

  #place(ticket: Ticket): readonly Slice[] | undefined {
    const isOpen = (node: NodeId): boolean => !this.#isClosed(node);
    const isLiked = (node: NodeId): boolean => isOpen(node) && !ticket.shunnedNodes.includes(node);
    const isChoosy = this.#spread(ticket, isLiked, this.#nodes) !== undefined;
    return this.#spread(ticket, isChoosy ? isLiked : isOpen, this.#free);
  }

  /** On one node if any is large enough, and otherwise over as many as it takes. */
  #spread(
    ticket: Ticket,
    mayUse: (node: NodeId) => boolean,
    rooms: readonly Room[],
  ): readonly Slice[] | undefined {
    const nodes = this.#byPartition.get(ticket.queue) ?? this.#everyNode;
    const firstToHold = (amounts: readonly Room[]): NodeId | undefined =>
      nodes.find((node) => shareIn(amounts[node], ticket) >= WHOLE && mayUse(node));
    if (firstToHold(this.#nodes) !== undefined) {
      const node = firstToHold(rooms);
      return node === undefined ? undefined : [{ node, share: 1 }];
    }
    const slices: Slice[] = [];
    let left = 1;
    for (const node of nodes) {
      const share = Math.min(left, shareIn(rooms[node], ticket));
      if (share <= 1 - WHOLE || !mayUse(node)) continue;
      slices.push({ node, share });
      left -= share;
      if (left <= 1 - WHOLE) return slices;
    }
    return undefined;
  }

  #count(ticket: Ticket, placement: readonly Slice[], sign: 1 | -1): void {
    for (const { node, share } of placement) {
      for (const resource of RESOURCES)
        this.#free[node][resource] += sign * share * ticket[resource];
    }
  }
}

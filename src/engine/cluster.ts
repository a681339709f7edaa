import type { AttemptTable } from "../core/attempts.ts";
import type { Slice } from "../core/decisions.ts";
import type { Dictionary } from "../core/dictionary.ts";
import { type AttemptId, type JobId, type JobTable, NONE, type NodeId } from "../core/jobs.ts";
import { type Cluster, type Fit, type NodeSpec, WHOLE } from "../core/nodes.ts";
import { type Demand, shareHeld } from "./node-shapes.ts";
import { Partition } from "./partition.ts";

export const UNPLACED: readonly Slice[] = [];
const RESOURCES = ["cpus", "memoryBytes", "gpus"] as const;

class Amounts {
  cpus = NaN;
  memoryBytes = NaN;
  gpus = NaN;
}

/** The nodes, what is free on each, and where each attempt is. */
export class ClusterState implements Cluster {
  nodes: readonly NodeSpec[] = [];
  placesJobs: boolean = false;
  avoidedCount: number = 0;
  readonly total: Amounts = new Amounts();
  readonly free: Amounts = new Amounts();
  readonly freeByNode: Record<keyof Amounts, Float64Array> = {
    cpus: new Float64Array(0),
    memoryBytes: new Float64Array(0),
    gpus: new Float64Array(0),
  };
  readonly shunned: Map<JobId, NodeId> = new Map();

  readonly #jobs: JobTable;
  readonly #attempts: AttemptTable;
  readonly #labels: Dictionary;
  readonly #down = new Set<NodeId>();
  readonly #avoided = new Set<NodeId>();
  readonly #spanning = new Map<AttemptId, readonly Slice[]>();
  readonly #demand: Demand = { cpus: NaN, memoryBytes: NaN, gpus: NaN, nodeCount: 0 };
  #byName = new Map<string, NodeId>();
  /** The placement of an attempt that has one node to run on, made once for each node. */
  #whole: (readonly Slice[])[] = [];
  #isOpen = new Uint8Array(0);
  #anywhere = new Partition(0, [], this.freeByNode);
  /** By the code of their names, and by node. Every node is also in `#anywhere`. */
  #partitions = new Map<number, Partition>();
  #partitionsOn: Partition[][] = [];

  constructor(jobs: JobTable, attempts: AttemptTable, labels: Dictionary) {
    this.#jobs = jobs;
    this.#attempts = attempts;
    this.#labels = labels;
  }

  /** Nodes keep their handles by name. One that is gone stays in the list, empty and down. */
  reconfigure(
    given: readonly NodeSpec[],
    placesJobs: boolean,
    occupants: Iterable<AttemptId>,
  ): void {
    const nodes = this.nodes.map(
      ({ name }): NodeSpec => ({ name, cpus: 0, memoryBytes: 0, gpus: 0 }),
    );
    for (const node of nodes.keys()) this.#down.add(node);
    for (const spec of given) {
      const node = this.#byName.get(spec.name) ?? nodes.length;
      nodes[node] = spec;
      this.#byName.set(spec.name, node);
      this.#down.delete(node);
    }
    this.nodes = nodes;
    this.placesJobs = placesJobs;
    this.#whole = nodes.map((_, node) => [{ node, share: 1 }]);
    this.#isOpen = new Uint8Array(nodes.length);
    for (const resource of RESOURCES) {
      this.freeByNode[resource] = Float64Array.from(nodes, (node) => node[resource]);
    }
    this.#divide(given);
    for (const attempt of occupants) this.count(attempt, 1);
    for (const node of nodes.keys()) this.#refreshNode(node);
    this.#refreshSums();
  }

  nodeNamed(name: string): NodeId {
    return this.#byName.get(name) ?? NONE;
  }

  /** Lists a node that a backend used without having named it, such as a cloud's new one. */
  discover(name: string): NodeId {
    const node = this.nodes.length;
    this.nodes = [...this.nodes, { name, cpus: 0, memoryBytes: 0, gpus: 0 }];
    this.#byName.set(name, node);
    this.#whole.push([{ node, share: 1 }]);
    return node;
  }

  isUp(node: NodeId): boolean {
    return !this.#down.has(node);
  }

  isAvoided(node: NodeId): boolean {
    return this.#avoided.has(node);
  }

  setUp(node: NodeId, isUp: boolean): void {
    this.#mark(this.#down, node, !isUp);
  }

  setAvoided(node: NodeId, isAvoided: boolean): void {
    this.#mark(this.#avoided, node, isAvoided);
    this.avoidedCount = this.#avoided.size;
  }

  admits(node: NodeId, job: JobId): boolean {
    const partition = this.#partitionFor(job);
    return partition === this.#anywhere || this.#partitionsOn[node]?.includes(partition) === true;
  }

  partitionOf(job: JobId): number {
    return this.#partitionFor(job).number;
  }

  shunnedBy(job: JobId): NodeId {
    return this.shunned.size === 0 ? NONE : (this.shunned.get(job) ?? NONE);
  }

  largestMemoryBytes(job: JobId): number {
    if (this.#isUncharted()) return Infinity;
    return this.#partitionFor(job).shapes.largestMemoryBytes(
      this.#demandOf(job, this.#jobs.cpus[job], 0),
    );
  }

  longestLimitSeconds(job: JobId): number {
    return this.#isUncharted() ? Infinity : this.#partitionFor(job).shapes.longestLimitSeconds;
  }

  /** Whether the job could start at this size if the cluster were empty and whole. */
  couldHold(job: JobId, cpus: number, memoryBytes: number): boolean {
    return (
      this.#isUncharted() ||
      this.#partitionFor(job).shapes.hold(this.#demandOf(job, cpus, memoryBytes))
    );
  }

  placementOf(attempt: AttemptId): readonly Slice[] {
    const node = this.#attempts.node[attempt];
    if (node === NONE) return UNPLACED;
    return (this.#spanning.size > 0 && this.#spanning.get(attempt)) || this.#whole[node];
  }

  assign(attempt: AttemptId, placement: readonly Slice[]): void {
    this.#attempts.node[attempt] = placement.length > 0 ? placement[0].node : NONE;
    if (placement.length > 1) this.#spanning.set(attempt, placement);
  }

  /** Keeps only the first node of an attempt that nobody will ask about again. */
  forget(attempt: AttemptId): void {
    if (this.#spanning.size > 0) this.#spanning.delete(attempt);
  }

  /** Where the job would go now, on one given node or else on the first that fit. */
  place(job: JobId, memoryBytes: number, onNode: NodeId): readonly Slice[] | undefined {
    if (this.placesJobs) return UNPLACED;
    if (onNode === NONE) return this.placementFor(job, memoryBytes, 0);
    const demand = this.#demandOf(job, this.#jobs.cpus[job], memoryBytes);
    const mayGo = demand.nodeCount <= 1 && this.isUp(onNode) && this.admits(onNode, job);
    return mayGo && this.#shareFree(demand, onNode) >= WHOLE ? this.#whole[onNode] : undefined;
  }

  placementFor(job: JobId, memoryBytes: number, from: NodeId): readonly Slice[] | undefined {
    if (this.placesJobs) return UNPLACED;
    const { free } = this;
    const demand = this.#demandOf(job, this.#jobs.cpus[job], memoryBytes);
    if (shareHeld(demand, free.cpus, free.memoryBytes, free.gpus) < WHOLE) return undefined;
    if (this.nodes.length === 1) return from === 0 && this.#isOpen[0] ? this.#whole[0] : undefined;
    const partition = this.#partitionFor(job);
    const shunned = this.shunnedBy(job);
    return (
      partition.search(demand, from, shunned, this.#whole) ??
      (shunned === NONE ? undefined : partition.search(demand, from, NONE, this.#whole))
    );
  }

  fitOf(job: JobId, memoryBytes: number): Fit {
    const demand = this.#demandOf(job, this.#jobs.cpus[job], memoryBytes);
    return this.#partitionFor(job).fitOf({ ...demand });
  }

  /** Whether a suspended attempt could go back to where it was. */
  hasRoomFor(attempt: AttemptId): boolean {
    const { job, cpus, packedMemoryBytes } = this.#attempts;
    const demand = this.#demandOf(job[attempt], cpus[attempt], packedMemoryBytes[attempt]);
    const hasRoom = ({ node, share }: Slice): boolean =>
      this.isUp(node) && this.#shareFree(demand, node) >= share * WHOLE;
    return this.placesJobs || this.placementOf(attempt).every(hasRoom);
  }

  /** Counts an attempt's resources as taken (1) or as given back (-1). */
  count(attempt: AttemptId, sign: 1 | -1): void {
    if (this.placesJobs) return;
    const { freeByNode, free } = this;
    const placement = this.placementOf(attempt);
    for (let slice = 0; slice < placement.length; slice++) {
      const { node, share } = placement[slice];
      const cpus = sign * share * this.#attempts.cpus[attempt];
      const memoryBytes = sign * share * this.#attempts.packedMemoryBytes[attempt];
      const gpus = sign * share * this.#attempts.gpus[attempt];
      freeByNode.cpus[node] -= cpus;
      freeByNode.memoryBytes[node] -= memoryBytes;
      freeByNode.gpus[node] -= gpus;
      if (!this.#isOpen[node]) continue;
      free.cpus -= cpus;
      free.memoryBytes -= memoryBytes;
      free.gpus -= gpus;
      if (this.nodes.length > 1) this.#indexNode(node);
    }
  }

  #divide(given: readonly NodeSpec[]): void {
    this.#anywhere = new Partition(0, given, this.freeByNode);
    this.#partitions = new Map();
    this.#partitionsOn = this.nodes.map(() => [this.#anywhere]);
    for (const name of new Set(given.flatMap((node) => node.partitions ?? []))) {
      if (name === "") continue;
      const members = given.filter((node) => node.partitions?.includes(name));
      const partition = new Partition(this.#partitions.size + 1, members, this.freeByNode);
      this.#partitions.set(this.#labels.intern(name), partition);
      for (const member of members) this.#partitionsOn[this.nodeNamed(member.name)].push(partition);
    }
  }

  /** A cluster that places jobs may list no nodes, or grow some: then only it can say what fits. */
  #isUncharted(): boolean {
    return this.placesJobs && this.#anywhere.shapes.longestLimitSeconds === 0;
  }

  #partitionFor(job: JobId): Partition {
    if (this.#partitions.size === 0) return this.#anywhere;
    return this.#partitions.get(this.#jobs.queue[job]) ?? this.#anywhere;
  }

  #demandOf(job: JobId, cpus: number, memoryBytes: number): Demand {
    const demand = this.#demand;
    demand.cpus = cpus;
    demand.memoryBytes = memoryBytes;
    demand.gpus = this.#jobs.gpus[job];
    demand.nodeCount = this.nodes.length === 1 ? 1 : this.#jobs.nodeCount[job];
    return demand;
  }

  #shareFree(demand: Demand, node: NodeId): number {
    const { cpus, memoryBytes, gpus } = this.freeByNode;
    return shareHeld(demand, cpus[node], memoryBytes[node], gpus[node]);
  }

  #mark(marked: Set<NodeId>, node: NodeId, isMarked: boolean): void {
    if (isMarked) marked.add(node);
    else marked.delete(node);
    if (this.placesJobs) return;
    this.#refreshNode(node);
    this.#refreshSums();
  }

  #refreshNode(node: NodeId): void {
    this.#isOpen[node] = this.isUp(node) && !this.isAvoided(node) ? 1 : 0;
    if (this.#isOpen[node]) this.#indexNode(node);
    else for (const partition of this.#partitionsOn[node]) partition.close(node);
  }

  #indexNode(node: NodeId): void {
    for (const partition of this.#partitionsOn[node]) partition.open(node);
  }

  #refreshSums(): void {
    for (const resource of RESOURCES) {
      let total = this.placesJobs ? Infinity : 0;
      let free = total;
      for (let node = 0; node < this.nodes.length; node++) {
        if (!this.#isOpen[node]) continue;
        total += this.nodes[node][resource];
        free += this.freeByNode[resource][node];
      }
      this.total[resource] = total;
      this.free[resource] = free;
    }
  }
}

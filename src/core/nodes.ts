import type { Slice } from "./decisions.ts";
import type { AttemptId, JobId, NodeId } from "./jobs.ts";

/** A pool is a cluster of one node. Infinity is a resource that is not counted. */
export interface NodeSpec {
  readonly name: string;
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly gpus: number;
  readonly partitions?: readonly string[];
  /** The longest time limit that it accepts. */
  readonly maxLimitSeconds?: number;
}

export interface Resources {
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly gpus: number;
}

export type NodeColumns = { readonly [Resource in keyof Resources]: ArrayLike<number> };

/** A share this large is the whole job: it forgives the rounding in sums of fractions. */
export const WHOLE: number = 1 - 1e-9;

/** How one job would use nodes. It fits where the shares of the nodes add up to `WHOLE`. */
export interface Fit {
  /** The share of the job that a node would take, if it had this much free. */
  shareOn(node: NodeId, cpus: number, memoryBytes: number, gpus: number): number;
  /** The sum over all nodes, with what they have free now. */
  shareFree(): number;
}

/** The nodes and what is free on them, as policies see it. */
export interface Cluster {
  readonly nodes: readonly NodeSpec[];
  /** If so, nothing is counted against nodes, and only `Plan.isFull` limits what is released. */
  readonly placesJobs: boolean;
  /** Sums over the nodes that are up and not avoided. Infinity where the backend places jobs. */
  readonly total: Resources;
  readonly free: Resources;
  readonly freeByNode: NodeColumns;
  readonly avoidedCount: number;
  isUp(node: NodeId): boolean;
  isAvoided(node: NodeId): boolean;
  /** Whether the node is in the job's partition. */
  admits(node: NodeId, job: JobId): boolean;
  /** Equal for jobs that the same nodes admit; 0 for a job that may go anywhere. */
  partitionOf(job: JobId): number;
  /** Where the job would go now, among the nodes from `from` on, with this much memory. */
  placementFor(job: JobId, memoryBytes: number, from: NodeId): readonly Slice[] | undefined;
  /** It holds until a node changes. */
  fitOf(job: JobId, memoryBytes: number): Fit;
  /** The node that a retry was told to keep away from if it can, or NONE. */
  shunnedBy(job: JobId): NodeId;
  /** The most memory, and the longest limit, with which the job could still start. */
  largestMemoryBytes(job: JobId): number;
  longestLimitSeconds(job: JobId): number;
  /** Where a live attempt is. With a backend that places jobs: once it has started. */
  placementOf(attempt: AttemptId): readonly Slice[];
}

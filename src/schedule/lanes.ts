import type { JobId } from "../core/jobs.ts";
import type { View } from "../core/policies.ts";
import type { Entry } from "./entry.ts";
import { type Bounds, Ranking } from "./ranking.ts";

/** Sweeps without a memory request get lanes of their own, up to this many for each size. */
const SIBLING_CLASSES = 64;
const HASHES = 4096;

/**
 * The waiting jobs of one tier, size and partition, with about the same memory. If one of them
 * does not fit, neither does any with as much memory, so a search can pass over them together.
 */
export class Lane extends Ranking implements Bounds {
  readonly tier: number = 0;
  readonly cpus: number = NaN;
  readonly gpus: number = NaN;
  readonly nodeCount: number;
  readonly partition: number;
  readonly memoryClass: number;
  /** If not, memory does not tell its jobs apart. */
  readonly hasOwnMemory: boolean;
  /** What the search in progress still accepts from this lane. */
  shortSeconds: number = NaN;
  shortBelowBytes: number = NaN;
  longBelowBytes: number = NaN;
  passedOver: Entry | undefined = undefined;

  constructor({ jobs, cluster }: View, job: JobId, memoryClass: number) {
    super();
    this.tier = jobs.tier[job];
    this.cpus = jobs.cpus[job];
    this.gpus = jobs.gpus[job];
    this.nodeCount = cluster.nodes.length > 1 ? jobs.nodeCount[job] : 0;
    this.partition = cluster.partitionOf(job);
    this.memoryClass = memoryClass;
    this.hasOwnMemory = memoryClass >= SIBLING_CLASSES;
  }
}

/** Finds each job's lane. */
export class Lanes {
  readonly #view: View;
  readonly #byHash: (Lane[] | undefined)[] = new Array(HASHES).fill(undefined);
  readonly #countsMemory: boolean;

  constructor(view: View) {
    const { nodes, placesJobs } = view.cluster;
    this.#view = view;
    this.#countsMemory = !placesJobs && nodes.some((node) => node.memoryBytes < Infinity);
  }

  of(job: JobId): Lane {
    const { jobs, cluster } = this.#view;
    const cpus = jobs.cpus[job];
    const memoryClass = this.#memoryClassOf(job);
    const partition = cluster.partitionOf(job);
    const hash = (cpus * 1021 + memoryClass * 31 + partition) & (HASHES - 1);
    this.#byHash[hash] ??= [];
    const alike = this.#byHash[hash];
    for (let index = 0; index < alike.length; index++) {
      const lane = alike[index];
      if (lane.cpus !== cpus || lane.memoryClass !== memoryClass) continue;
      if (lane.tier !== jobs.tier[job] || lane.partition !== partition) continue;
      if (lane.gpus !== jobs.gpus[job]) continue;
      if (cluster.nodes.length <= 1 || lane.nodeCount === jobs.nodeCount[job]) return lane;
    }
    const lane = new Lane(this.#view, job, memoryClass);
    alike.push(lane);
    return lane;
  }

  /** A job that names no memory is packed by what its siblings used, so it goes with them. */
  #memoryClassOf(job: JobId): number {
    if (!this.#countsMemory) return 0;
    const { memoryBytes, name } = this.#view.jobs;
    if (memoryBytes[job] > 0) return SIBLING_CLASSES + Math.ceil(Math.log2(memoryBytes[job] + 1));
    return name[job] % SIBLING_CLASSES;
  }
}

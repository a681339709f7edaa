import type { JobId, JobRequest } from "../../core/jobs.ts";
import { KeyIndex } from "../../core/key-index.ts";
import { codesOf } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import { Records } from "./records.ts";

/** The senses in which one job is like another. The first three are described most fully. */
export const KINSHIPS = [
  "owner",
  "name",
  "twin",
  "width",
  "memory",
  "limit",
  "program",
  "account",
  "cluster",
] as const;
export const Kin: Readonly<Record<(typeof KINSHIPS)[number], number>> = codesOf(KINSHIPS);
export const CLOSE_KINSHIPS: number = 3;

/** A record for each group of similar jobs, and for each node. */
export class Kinships {
  readonly records: Records = new Records();
  readonly #index = new KeyIndex();

  /** A job's records, in the order of `KINSHIPS`. Without names, requests stand in for them. */
  recordsOf({ jobs }: View, job: JobId, request: JobRequest): number[] {
    const { cpus, memoryBytes, limitSeconds } = request;
    const owner = jobs.user[job] || jobs.account[job];
    const name = jobs.name[job];
    const queue = jobs.queue[job];
    const index = this.#index;
    index.begin(Kin.twin).and(owner).and(name).and(queue).and(cpus).and(memoryBytes);
    index.and(limitSeconds).and(request.gpus);
    for (const extra of request.extras) index.and(extra || 0);
    const twin = this.records.recordAt(index.intern());
    return [
      this.#record(Kin.owner, owner),
      this.#record(Kin.name, owner, name, name ? 0 : limitSeconds),
      twin,
      this.#record(Kin.width, owner, cpus, request.gpus),
      this.#record(Kin.memory, owner, memoryBytes),
      this.#record(Kin.limit, owner, queue, name ? limitSeconds : 0),
      name ? this.#record(Kin.program, name) : this.#record(Kin.program, -cpus, limitSeconds),
      this.#record(Kin.account, jobs.user[job] ? jobs.account[job] : 0, queue),
      this.#record(Kin.cluster, 0),
    ];
  }

  recordOfNode(label: number): number {
    return this.#record(KINSHIPS.length, label);
  }

  #record(kinship: number, first: number, second: number = 0, third: number = 0): number {
    return this.records.recordAt(
      this.#index.begin(kinship).and(first).and(second).and(third).intern(),
    );
  }
}

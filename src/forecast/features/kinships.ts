import { widened } from "../../core/columns.ts";
import type { JobId, JobRequest } from "../../core/jobs.ts";
import { KeyIndex } from "../../core/key-index.ts";
import { codesOf } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import { EARLY_SECONDS, Field, Records } from "./records.ts";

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
  /** The owner's jobs with a limit and a width of the same orders of magnitude. */
  "scale",
  /** The owner's jobs that were submitted in a like state of their twins, and after a like pause. */
  "habit",
  "pause",
  /** The owner's jobs that followed a like ending, with the same request or with another. */
  "sequel",
] as const;
export const Kin: Readonly<Record<(typeof KINSHIPS)[number], number>> = codesOf(KINSHIPS);
export const CLOSE_KINSHIPS: number = 3;
/** The kinships before this one follow from the request alone. */
const FIXED_KINSHIPS = Kin.habit;

/** A record for each group of similar jobs, and for each node. */
export class Kinships {
  readonly records: Records = new Records();
  readonly #index = new KeyIndex();
  /** Each distinct request is a family, whose fixed records are looked up only once. */
  readonly #families = new KeyIndex();
  #recordsByFamily = new Int32Array(64 * FIXED_KINSHIPS);

  /** Writes a job's records in the order of `KINSHIPS`, and returns its family. */
  find(
    { jobs, now }: View,
    job: JobId,
    owner: number,
    request: JobRequest,
    found: number[],
  ): number {
    const families = this.#families;
    const known = families.size;
    families.begin(owner).and(jobs.name[job]).and(jobs.queue[job]).and(jobs.account[job]);
    families.and(request.cpus).and(request.memoryBytes).and(request.limitSeconds).and(request.gpus);
    for (const extra of request.extras) families.and(extra || 0);
    const family = families.intern();
    const first = family * FIXED_KINSHIPS;
    if (family === known) {
      if (first === this.#recordsByFamily.length) {
        this.#recordsByFamily = widened(this.#recordsByFamily, 2 * first);
      }
      this.#recordsByFamily.set(this.#fixedRecords(jobs, job, owner, family, request), first);
    }
    for (let kin = 0; kin < FIXED_KINSHIPS; kin++) found[kin] = this.#recordsByFamily[first + kin];

    const { values } = this.records;
    const twin = found[Kin.twin];
    const state = Math.sign(values[twin + Field.streak]);
    const isBusy = Number(values[twin + Field.open] > 0);
    const pauseSeconds = now - values[found[Kin.name] + Field.lastSubmit];
    found[Kin.habit] = this.#record(Kin.habit, owner, state, isBusy);
    found[Kin.pause] = this.#record(Kin.pause, owner, state, Math.clz32(pauseSeconds) >> 2);
    const own = found[Kin.owner];
    const isRepeat = Number(values[twin + Field.lastSubmit] === values[own + Field.lastSubmit]);
    const wasEarly = Number(values[own + Field.lastRun] < Math.log(EARLY_SECONDS));
    const ownState = Math.sign(values[own + Field.streak]);
    found[Kin.sequel] = this.#record(Kin.sequel, owner, ownState, 2 * isRepeat + wasEarly);
    return family;
  }

  recordOfNode(label: number): number {
    return this.#record(KINSHIPS.length, label);
  }

  /** Without names, requests stand in for them. */
  #fixedRecords(
    jobs: View["jobs"],
    job: JobId,
    owner: number,
    family: number,
    { cpus, gpus, memoryBytes, limitSeconds }: JobRequest,
  ): number[] {
    const name = jobs.name[job];
    const queue = jobs.queue[job];
    return [
      this.#record(Kin.owner, owner),
      this.#record(Kin.name, owner, name, name ? 0 : limitSeconds),
      this.#record(Kin.twin, family),
      this.#record(Kin.width, owner, cpus, gpus),
      this.#record(Kin.memory, owner, memoryBytes),
      this.#record(Kin.limit, owner, queue, name ? limitSeconds : 0),
      name ? this.#record(Kin.program, name) : this.#record(Kin.program, -cpus, limitSeconds),
      this.#record(Kin.account, jobs.user[job] ? jobs.account[job] : 0, queue),
      this.#record(Kin.cluster, 0),
      this.#record(Kin.scale, owner, Math.clz32(limitSeconds) >> 1, Math.clz32(cpus) >> 1),
    ];
  }

  #record(kinship: number, first: number, second: number = 0, third: number = 0): number {
    const slot = this.#index.begin(kinship).and(first).and(second).and(third).intern();
    return this.records.recordAt(slot, kinship < CLOSE_KINSHIPS);
  }
}

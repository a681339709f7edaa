import { widened } from "../core/columns.ts";
import type { JobId } from "../core/jobs.ts";
import { KeyIndex } from "../core/key-index.ts";
import type { Observer, View } from "../core/policies.ts";

/** Jobs of one user, name and request: a sweep, or the same program submitted again and again. */
export type FamilyId = number;

/** Sorts jobs into families, and knows which members have yet to run. */
export class Families implements Observer {
  readonly #view: View;
  readonly #index = new KeyIndex();
  readonly #pending: Set<JobId>[] = [];
  #byJob = new Int32Array(64);

  constructor(view: View) {
    this.#view = view;
  }

  of(job: JobId): FamilyId {
    return this.#byJob[job];
  }

  /** The members that may yet start, those that a cluster has queued included. */
  pending(family: FamilyId): ReadonlySet<JobId> {
    return this.#pending[family];
  }

  submitted(job: JobId): void {
    const { user, name, cpus, askedMemoryBytes, askedLimitSeconds } = this.#view.jobs;
    const key = this.#index.begin(user[job]).and(name[job]).and(cpus[job]);
    const family = key.and(askedMemoryBytes[job]).and(askedLimitSeconds[job]).intern();
    if (job >= this.#byJob.length) this.#byJob = widened(this.#byJob, 2 * job);
    this.#byJob[job] = family;
    this.#pending[family] ??= new Set();
    this.#pending[family].add(job);
  }

  /** Its entry may have been edited. */
  reopened(job: JobId): void {
    this.#pending[this.of(job)].delete(job);
    this.submitted(job);
  }

  queued(job: JobId): void {
    if (this.#view.jobs.attemptCount[job] > 0) this.#pending[this.of(job)].add(job);
  }

  started(attempt: number): void {
    const job = this.#view.attempts.job[attempt];
    this.#pending[this.of(job)].delete(job);
  }
}

import type { V1Job, V1Pod } from "@kubernetes/client-node";
import { type Api, backOffMs, CONFLICT, FORBIDDEN, NOT_FOUND, statusOf } from "./api.ts";
import { isFinalRefusal } from "./fit.ts";
import type { JobRecord, JobRecords } from "./job-records.ts";
import type { PodAttempt } from "./pod-attempt.ts";

/** What the Jobs of one batch share. */
export interface JobDesk {
  readonly api: Api;
  readonly records: JobRecords;
  manifestOf(job: ClusterJob): V1Job;
  wake(): void;
  fail(error: Error): void;
}

/** A server that is starting knows no rights and no namespaces for a moment. */
const START_UP_MS = 60_000;

/** One Indexed Job: makes it, once, and removes it when none of its attempts needs it. */
export class ClusterJob {
  record: JobRecord;
  /** By index. There is none for an attempt that has left, or whose end an earlier run journalled. */
  readonly attempts: (PodAttempt | undefined)[] = [];
  /** As it was last seen. */
  object: V1Job | undefined;
  madeAtMs: number | undefined;
  goneAtMs: number | undefined;
  /** Why the cluster has not taken it yet. */
  refusal: string | undefined;
  readonly #desk: JobDesk;
  readonly #podsBeingDeleted = new Set<string>();
  #isCalling = false;
  #failures = 0;
  #nextCallMs = 0;
  #refusedAtMs: number | undefined;

  constructor(record: JobRecord, desk: JobDesk) {
    this.record = record;
    this.#desk = desk;
    if (desk.records.isMade(record.name)) this.madeAtMs = 0;
  }

  /** Whether every attempt's end is safe in the journal. */
  get isSpent(): boolean {
    return this.attempts.every((attempt) => !attempt || attempt.isForgotten);
  }

  /** Whether deleting the whole Job would end only attempts that are to end. */
  get isUnwanted(): boolean {
    return this.attempts.every((one) => !one || one.isForgotten || one.wish !== undefined);
  }

  see(object: V1Job, isGone: boolean): void {
    this.object = object;
    this.#noteMade();
    if (isGone) this.goneAtMs ??= performance.now();
  }

  /** Takes the next step. `mayDelete` is false while a log is not yet being saved. */
  advance(mayDelete: boolean): void {
    if (this.goneAtMs !== undefined || this.#isCalling) return;
    if (performance.now() < this.#nextCallMs) return;
    if (!this.isUnwanted && this.madeAtMs === undefined) this.#call(this.#make());
    else if (this.isUnwanted && mayDelete) this.#call(this.#delete());
  }

  deletePod({ metadata }: V1Pod): void {
    const { api } = this.#desk;
    const { name = "", deletionTimestamp } = metadata ?? {};
    if (deletionTimestamp || this.#podsBeingDeleted.has(name)) return;
    this.#podsBeingDeleted.add(name);
    api.call({ method: "DELETE", path: api.pathOf("pods", name) }).catch((error) => {
      if (statusOf(error) !== NOT_FOUND) this.#podsBeingDeleted.delete(name);
    });
  }

  isWithdrawing({ launch }: PodAttempt): boolean {
    return this.record.withdrawing?.includes(launch.token) ?? false;
  }

  noteWithdrawing(attempt: PodAttempt): void {
    if (this.isWithdrawing(attempt)) return;
    this.#revise({ withdrawing: [...(this.record.withdrawing ?? []), attempt.launch.token] });
  }

  /** From now on these attempts are in no Job, for this run and for any later one. */
  release(left: readonly PodAttempt[]): void {
    if (left.length === 0) return;
    const indexes = new Set(left.map((attempt) => this.attempts.indexOf(attempt)));
    this.#revise({ tokens: this.record.tokens.map((token, at) => (indexes.has(at) ? "" : token)) });
    for (const index of indexes) this.attempts[index] = undefined;
  }

  #revise(changes: Partial<JobRecord>): void {
    this.record = { ...this.record, ...changes };
    this.#desk.records.write(this.record);
  }

  #call(call: Promise<void>): void {
    this.#isCalling = true;
    call
      .catch((error: Error) => {
        this.refusal = error.message;
        this.#nextCallMs = performance.now() + backOffMs(++this.#failures);
      })
      .finally(() => {
        this.#isCalling = false;
        this.#desk.wake();
      });
  }

  /** A try that got no answer may have worked. The name makes the next one harmless. */
  async #make(): Promise<void> {
    const { api } = this.#desk;
    try {
      const body = this.#desk.manifestOf(this);
      await api.call({ method: "POST", path: api.pathOf("jobs"), body });
    } catch (error) {
      const { name, message } = error as Error;
      if (name === "InputError" || this.#isRefusedForGood(error as Error)) {
        for (const attempt of this.attempts) attempt?.giveUp(message);
        return;
      }
      if (statusOf(error) !== CONFLICT || !/already exists/.test(message)) throw error;
    }
    this.#noteMade();
  }

  #isRefusedForGood(error: Error): boolean {
    const nowMs = performance.now();
    this.#refusedAtMs = isFinalRefusal(error) ? (this.#refusedAtMs ?? nowMs) : undefined;
    if (this.#refusedAtMs === undefined) return false;
    const mayPass = statusOf(error) === FORBIDDEN || statusOf(error) === NOT_FOUND;
    return !mayPass || nowMs - this.#refusedAtMs > START_UP_MS;
  }

  async #delete(): Promise<void> {
    const { api } = this.#desk;
    await deleteJob(api, this.record.name);
    this.goneAtMs ??= performance.now();
  }

  #noteMade(): void {
    if (this.madeAtMs !== undefined) return;
    [this.madeAtMs, this.refusal, this.#nextCallMs] = [performance.now(), undefined, 0];
    try {
      this.#desk.records.markMade(this.record.name);
    } catch (error) {
      this.#desk.fail(error as Error);
    }
  }
}

/** Left to itself, Kubernetes would keep a deleted Job's pods. */
export async function deleteJob(api: Api, name: string): Promise<void> {
  const query = { propagationPolicy: "Background" };
  await api.call({ method: "DELETE", path: api.pathOf("jobs", name), query }).catch((error) => {
    if (statusOf(error) !== NOT_FOUND) throw error;
  });
}

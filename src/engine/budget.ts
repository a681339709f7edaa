import type { AttemptId, JobId } from "../core/jobs.ts";

/** A cap on the compute that retries and copies may add. With both, the lower one holds. */
export interface BudgetLimit {
  readonly cpuSeconds?: number;
  /** Of the compute that first attempts have used so far. */
  readonly share?: number;
}

/** An added attempt is charged its worst case when granted, and what it used once it ends. */
export class Budget {
  readonly #limit: BudgetLimit;
  readonly #granted = new Map<JobId, number>();
  readonly #charged = new Map<AttemptId, number>();
  #firstCpuSeconds = 0;
  #addedCpuSeconds = 0;

  constructor(limit: BudgetLimit) {
    this.#limit = limit;
  }

  allows(cpuSeconds: number): boolean {
    const { cpuSeconds: most = Infinity, share } = this.#limit;
    const earned = share === undefined ? Infinity : share * this.#firstCpuSeconds;
    return this.#addedCpuSeconds + cpuSeconds <= Math.min(most, earned);
  }

  grant(job: JobId, cpuSeconds: number): void {
    this.#addedCpuSeconds += cpuSeconds - (this.#granted.get(job) ?? 0);
    this.#granted.set(job, cpuSeconds);
  }

  released(job: JobId, attempt: AttemptId): void {
    const granted = this.#granted.get(job);
    if (granted === undefined) return;
    this.#granted.delete(job);
    this.#charged.set(attempt, granted);
  }

  ended(attempt: AttemptId, cpuSeconds: number): void {
    const charged = this.#charged.get(attempt);
    if (charged === undefined) this.#firstCpuSeconds += cpuSeconds;
    else this.#addedCpuSeconds += cpuSeconds - charged;
    this.#charged.delete(attempt);
  }
}

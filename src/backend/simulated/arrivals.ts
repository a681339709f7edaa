import type { Submitted } from "../../core/events.ts";
import { fillRequest } from "../../core/history-request.ts";
import { type JobId, type JobRequest, jobRequest, Trait } from "../../core/jobs.ts";
import { TIER_CODES } from "../../core/outcome.ts";
import { gatesByJob } from "./dependencies.ts";
import { draw, Purpose } from "./draws.ts";
import { arrivalOf, type RecordedJobs } from "./recorded-jobs.ts";
import type { Scenario } from "./scenario.ts";
import type { Truth } from "./truth.ts";
import { undersizedRequests } from "./undersized.ts";

const NO_GATES: readonly number[] = [];

/** The users of a simulated cluster: they submit a history's jobs, as a scenario changes them. */
export class Arrivals {
  readonly firstTime: number;
  /** When the next job arrives; Infinity after the last. */
  nextTime: number;
  readonly #jobs: RecordedJobs;
  readonly #truth: Truth;
  readonly #scenario: Scenario;
  readonly #seed: number;
  readonly #gates: Map<JobId, number[]>;
  readonly #cutMemoryBytes: Float64Array | undefined;
  readonly #cutLimitSeconds: Float64Array | undefined;
  readonly #event: Submitted = { kind: "submitted", request: jobRequest() };
  #nextJob: JobId = 0;

  constructor(jobs: RecordedJobs, truth: Truth, scenario: Scenario, seed: number) {
    const { history, firstRows } = jobs;
    this.#jobs = jobs;
    this.#truth = truth;
    this.#scenario = scenario;
    this.#seed = seed;
    this.#gates = gatesByJob(jobs, truth);
    this.firstTime = firstRows.length === 0 ? 0 : arrivalOf(history, firstRows[0]);
    this.nextTime = firstRows.length === 0 ? Infinity : this.firstTime;
    this.#cutMemoryBytes = undersizedRequests(jobs, seed, {
      share: scenario.undersizedShare,
      requests: history.memoryBytes,
      needs: truth.needBytes,
      purposes: [Purpose.undersized, Purpose.undersizedBy],
    });
    this.#cutLimitSeconds = undersizedRequests(jobs, seed, {
      share: scenario.shortLimitShare,
      requests: history.limitSeconds,
      needs: truth.workSeconds,
      purposes: [Purpose.shortLimit, Purpose.shortLimitBy],
    });
  }

  /** Lets requests grow without bound, as those of recorded retries did. */
  liftCaps(): void {
    this.#event.request.maxMemoryBytes = this.#event.request.maxLimitSeconds = Infinity;
  }

  /** When a recorded attempt arrives in this replay. */
  timeOf(row: number): number {
    const recorded = arrivalOf(this.#jobs.history, row);
    const { load } = this.#scenario;
    return load === undefined ? recorded : this.firstTime + (recorded - this.firstTime) / load;
  }

  /** The next submission. The record is reused. */
  take(): Submitted {
    const { history, firstRows } = this.#jobs;
    const job = this.#nextJob++;
    const request = fillRequest(history, firstRows[job], this.#event.request);
    if (this.#gates.size > 0) {
      const gate = history.after.codes[firstRows[job]];
      request.after = gate === 0 ? NO_GATES : [gate];
      request.gates = this.#gates.get(job) ?? NO_GATES;
    }
    this.#applyScenario(job, request);
    this.nextTime = job + 1 < firstRows.length ? this.timeOf(firstRows[job + 1]) : Infinity;
    return this.#event;
  }

  #applyScenario(job: JobId, request: JobRequest): void {
    const { idempotentShare, urgentShare, nodeCount } = this.#scenario;
    if (nodeCount !== undefined) request.nodeCount = 0;
    if (this.#cutMemoryBytes?.[job]) request.memoryBytes = this.#cutMemoryBytes[job];
    if (this.#cutLimitSeconds?.[job]) request.limitSeconds = this.#cutLimitSeconds[job];
    if (idempotentShare !== undefined) {
      const isIdempotent = draw(this.#seed, Purpose.idempotent, job) < idempotentShare;
      request.traits = isIdempotent ? Trait.idempotent : 0;
    }
    if (this.#truth.savesCheckpoints(job)) request.traits |= Trait.checkpoint;
    if (urgentShare !== undefined) {
      request.tier = tierAt(draw(this.#seed, Purpose.urgent, job), urgentShare);
    }
  }
}

/** A quarter of the urgent jobs are critical and the rest high; half of the others are low. */
function tierAt(uniform: number, urgentShare: number): number {
  if (uniform < urgentShare / 4) return TIER_CODES.critical;
  if (uniform < urgentShare) return TIER_CODES.high;
  return uniform < (1 + urgentShare) / 2 ? TIER_CODES.medium : TIER_CODES.low;
}

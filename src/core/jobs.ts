import { widenColumns } from "./columns.ts";
import type { Dictionary } from "./dictionary.ts";
import { codesOf, TIER_CODES } from "./outcome.ts";

/** Handles are row numbers, given out in order of submission, release and discovery. */
export type JobId = number;
export type AttemptId = number;
export type NodeId = number;
export const NONE: number = -1;

/** All that is known of a job at submission. Sizes are for the whole job; 0 is "not named". */
export interface JobRequest {
  user: string;
  account: string;
  /** What similar jobs share: the jobs of one sweep are siblings. */
  name: string;
  /** A partition, if the cluster has one of that name. */
  queue: string;
  /** An index into `TIERS`. */
  tier: number;
  /** The source's own priority, for forecasts. Schedules go by `tier`. */
  priority: number;
  cpus: number;
  memoryBytes: number;
  gpus: number;
  diskBytes: number;
  nodeCount: number;
  tasks: number;
  limitSeconds: number;
  maxMemoryBytes: number;
  maxLimitSeconds: number;
  /** How often the program's own error may be retried. */
  retries: number;
  /** A sum of `Trait`s. */
  traits: number;
  /** The job waits until every job that is a member of these gates has completed. */
  after: readonly number[];
  gates: readonly number[];
  /** The values of a history's extra columns that are known at submission. */
  extras: readonly number[];
}

export const Trait = {
  idempotent: 1,
  checkpoint: 2,
  /** `memory: auto`: the request may be lowered. */
  autoMemory: 4,
  /** `rerun: never` */
  neverRerun: 8,
} as const;

export function jobRequest(given: Partial<JobRequest> = {}): JobRequest {
  return {
    user: "",
    account: "",
    name: "",
    queue: "",
    tier: TIER_CODES.medium,
    priority: 0,
    cpus: 1,
    memoryBytes: 0,
    gpus: 0,
    diskBytes: 0,
    nodeCount: 0,
    tasks: 0,
    limitSeconds: 0,
    maxMemoryBytes: 0,
    maxLimitSeconds: 0,
    retries: 0,
    traits: 0,
    after: [],
    gates: [],
    extras: [],
    ...given,
  };
}

export const JOB_STATES = [
  /** Waits for jobs that it depends on. */
  "blocked",
  /** In the schedule's queue. */
  "waiting",
  /** Waits for a time, such as the end of a back-off. */
  "deferred",
  /** Has an attempt that is released or running. */
  "active",
  /** Its last attempt did not complete, and the remedy has yet to say what follows. */
  "undecided",
  /** Kept back until a policy or a person lets it go. */
  "held",
  "completed",
  /** Given up. */
  "failed",
  /** A job that it depends on will not complete. */
  "skipped",
  "cancelled",
] as const;
export type JobState = (typeof JOB_STATES)[number];
export const JobState: Readonly<Record<JobState, number>> = codesOf(JOB_STATES);

export const DEFAULT_MEMORY_GROWTH: number = 8;
export const DEFAULT_TIME_GROWTH: number = 4;

/** The jobs submitted so far, one row each. Text columns hold codes of the engine's labels. */
export class JobTable {
  count: number = 0;
  state: Uint8Array = new Uint8Array(0);
  submit: Float64Array = new Float64Array(0);
  user: Int32Array = new Int32Array(0);
  account: Int32Array = new Int32Array(0);
  name: Int32Array = new Int32Array(0);
  queue: Int32Array = new Int32Array(0);
  tier: Uint8Array = new Uint8Array(0);
  traits: Uint8Array = new Uint8Array(0);
  retries: Uint16Array = new Uint16Array(0);
  /** The size of the next attempt. Remedies change these. */
  cpus: Float64Array = new Float64Array(0);
  memoryBytes: Float64Array = new Float64Array(0);
  limitSeconds: Float64Array = new Float64Array(0);
  gpus: Float32Array = new Float32Array(0);
  nodeCount: Int32Array = new Int32Array(0);
  /** What the user asked for. */
  askedMemoryBytes: Float64Array = new Float64Array(0);
  askedLimitSeconds: Float64Array = new Float64Array(0);
  /** How far a request may grow; 0 where it names no size. */
  maxMemoryBytes: Float64Array = new Float64Array(0);
  maxLimitSeconds: Float64Array = new Float64Array(0);
  /** Attempts ever made, and those made since a person last had the job run afresh. */
  attemptCount: Int32Array = new Int32Array(0);
  tries: Int32Array = new Int32Array(0);
  /** Attempts that are released or running. */
  liveCount: Uint8Array = new Uint8Array(0);
  /** The newest attempt or NONE; `attempts.previous` leads to the older ones. */
  lastAttempt: Int32Array = new Int32Array(0);

  constructor(capacity: number) {
    widenColumns(this, Math.max(64, capacity));
  }

  add(now: number): JobId {
    if (this.count === this.state.length) widenColumns(this, this.count * 2);
    this.submit[this.count] = now;
    this.lastAttempt[this.count] = NONE;
    return this.count++;
  }

  /** Sets a job's request. Zeros are not written over zeros, so unused columns stay unmapped. */
  request(job: JobId, request: JobRequest, labels: Dictionary, isRevision: boolean): void {
    const { memoryBytes, limitSeconds } = request;
    this.tier[job] = request.tier;
    this.cpus[job] = request.cpus;
    this.user[job] = labels.intern(request.user);
    if (isRevision || request.account) this.account[job] = labels.intern(request.account);
    if (isRevision || request.name) this.name[job] = labels.intern(request.name);
    if (isRevision || request.queue) this.queue[job] = labels.intern(request.queue);
    if (isRevision || request.traits) this.traits[job] = request.traits;
    if (isRevision || request.retries) this.retries[job] = request.retries;
    if (isRevision || request.gpus) this.gpus[job] = request.gpus;
    if (isRevision || request.nodeCount) this.nodeCount[job] = request.nodeCount;
    if (isRevision || memoryBytes || request.maxMemoryBytes) {
      this.memoryBytes[job] = this.askedMemoryBytes[job] = memoryBytes;
      this.maxMemoryBytes[job] = request.maxMemoryBytes || memoryBytes * DEFAULT_MEMORY_GROWTH;
    }
    this.limitSeconds[job] = this.askedLimitSeconds[job] = limitSeconds;
    this.maxLimitSeconds[job] = request.maxLimitSeconds || limitSeconds * DEFAULT_TIME_GROWTH;
  }
}

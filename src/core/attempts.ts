import { widenColumns } from "./columns.ts";
import type { AttemptId } from "./jobs.ts";
import { codesOf } from "./outcome.ts";

export const ATTEMPT_STATES = ["released", "running", "suspended", "ended"] as const;
export type AttemptState = (typeof ATTEMPT_STATES)[number];
export const AttemptState: Readonly<Record<AttemptState, number>> = codesOf(ATTEMPT_STATES);

/** What a backend knows of an ending beyond its outcome. */
export const Sign = {
  /** A `failed` attempt ran out of GPU memory, which more host memory cannot cure. */
  gpuMemory: 1,
  /** The cluster cannot confirm the end: the attempt may still be running. */
  unconfirmed: 2,
  /** The job can never start as it stands: no such image, or more than the site allows. */
  cannotStart: 4,
  /** It reported success, but a part of it failed. */
  hiddenFailure: 8,
} as const;

/** The attempts released so far, one row each. Sizes of 0 are "not named" or "not seen". */
export class AttemptTable {
  count: number = 0;
  state: Uint8Array = new Uint8Array(0);
  job: Int32Array = new Int32Array(0);
  /** The same job's attempt before this one, or NONE. */
  previous: Int32Array = new Int32Array(0);
  /** Its first node, or NONE while a backend that places jobs has not said. */
  node: Int32Array = new Int32Array(0);
  /** When it was released, and from the moment that it runs, when it started. */
  start: Float64Array = new Float64Array(0);
  end: Float64Array = new Float64Array(0);
  /** The limits that it was given. */
  cpus: Float64Array = new Float64Array(0);
  memoryBytes: Float64Array = new Float64Array(0);
  gpus: Float32Array = new Float32Array(0);
  limitSeconds: Float64Array = new Float64Array(0);
  /** The memory set aside for it: its limit, or without one, what its siblings used. */
  packedMemoryBytes: Float64Array = new Float64Array(0);
  /** 1 once it has run, and 1 once a stop was asked for. */
  hasRun: Uint8Array = new Uint8Array(0);
  isStopping: Uint8Array = new Uint8Array(0);
  /** 1 if it was started beside another live attempt of its job. */
  isCopy: Uint8Array = new Uint8Array(0);
  /** An index into `OUTCOMES`: `unfinished` until it ends. */
  outcome: Uint8Array = new Uint8Array(0);
  signs: Uint8Array = new Uint8Array(0);
  exitCode: Int32Array = new Int32Array(0);
  peakMemoryBytes: Float64Array = new Float64Array(0);
  cpuSeconds: Float64Array = new Float64Array(0);
  /** Equal for attempts whose errors read alike; 0 if the backend saw no error text. */
  errorDigest: Int32Array = new Int32Array(0);

  constructor(capacity: number) {
    widenColumns(this, Math.max(64, capacity));
  }

  add(): AttemptId {
    if (this.count === this.state.length) widenColumns(this, this.count * 2);
    return this.count++;
  }
}

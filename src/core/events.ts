import type { AttemptId, JobId, JobRequest, NodeId } from "./jobs.ts";
import type { NodeSpec } from "./nodes.ts";
import type { Outcome } from "./outcome.ts";

/**
 * Things that happened, in the past tense. The engine keeps no reference to an event, so a source
 * may reuse one record. Backends may report late, twice or never: the engine ignores what it
 * already knows.
 */
export type Event = BackendEvent | CallerEvent;

export type BackendEvent = Started | Ended | AttemptChanged | NodeChanged | WindowChanged;

export interface Started {
  kind: "started";
  attempt: AttemptId;
  /** When it really started, which may be before it was reported. */
  at: number;
  /** From a backend that places jobs: where. An unknown name adds a node. */
  nodes?: readonly string[];
}

export interface Ended {
  kind: "ended";
  attempt: AttemptId;
  at: number;
  /** After our own `stop`, report `stopped`, unless the attempt had already ended by itself. */
  outcome: Outcome;
  exitCode?: number;
  peakMemoryBytes?: number;
  cpuSeconds?: number;
  /** A sum of `Sign`s. An `unconfirmed` end is followed by a second one once it is confirmed. */
  signs?: number;
  errorDigest?: number;
  /** The backend's own words, such as "killed by SIGSEGV". For people, not for policies. */
  detail?: string;
}

export type AttemptChanged =
  | { kind: "suspended" | "resumed"; attempt: AttemptId }
  | { kind: "amended"; attempt: AttemptId; memoryBytes: number; limitSeconds: number }
  /** The backend's words on why a released attempt waits, and its own id for it. For people. */
  | { kind: "noted"; attempt: AttemptId; backendId?: string; detail?: string };

/** A lost node takes no new work. Its attempts end by `ended` events of their own. */
export type NodeChanged = { kind: "nodeLost"; node: NodeId } | { kind: "nodeBack"; node: NodeId };

/** How many attempts a backend that places jobs will now hold at once. */
export interface WindowChanged {
  kind: "windowChanged";
  attempts: number;
}

export type CallerEvent =
  /** The clock moved. It never moves back. */
  | { kind: "ticked"; now: number }
  | Submitted
  /** A job's entry was edited. A job that completed stays so. */
  | { kind: "revised"; job: JobId; request: JobRequest }
  /** A person asked for these jobs to run afresh, whatever became of them. */
  | { kind: "reopened"; jobs: readonly JobId[] }
  | { kind: "cancelled"; jobs: readonly JobId[] }
  | { kind: "paused" | "unpaused" }
  /** A pause that also stops what runs. Those jobs wait again, and no remedy is asked. */
  | { kind: "interrupted" }
  /** Someone else released a job: a recorded history, or the users of a watched cluster. */
  | { kind: "adopted"; job: JobId }
  /** The cluster is now this one. Nodes keep their handles by name. */
  | { kind: "reconfigured"; nodes: readonly NodeSpec[]; placesJobs: boolean }
  | { kind: "refitted"; model: unknown };

/** The job gets the next handle. */
export interface Submitted {
  kind: "submitted";
  request: JobRequest;
}

import type { BackendEvent } from "./events.ts";
import type { Command, JobSpec } from "./job-spec.ts";
import type { AttemptId } from "./jobs.ts";
import type { NodeSpec } from "./nodes.ts";

/** What a backend can do beyond starting and stopping. */
export type Ability =
  /** Put an attempt on the node that a policy names. Without it, the cluster places jobs. */
  "place" | "amend" | "suspend" | "avoid";
export type Abilities = ReadonlySet<Ability>;

/** An attempt, with all that it takes to run it. Sizes of 0 set no limit. */
export interface Launch {
  readonly attempt: AttemptId;
  /** Unique across batches and machines; lower-case letters, digits and dashes; at most 40. */
  readonly token: string;
  readonly key: string;
  /** The name that siblings share. */
  readonly name: string;
  /** 1 for the job's first attempt. */
  readonly number: number;
  readonly command: Command;
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly gpus: number;
  readonly nodeCount: number;
  readonly limitSeconds: number;
  readonly tier: number;
  /** Where the engine put it; empty if the backend places jobs. */
  readonly nodes: readonly string[];
  /** Nodes to keep this one attempt off, besides those that are avoided. */
  readonly shunnedNodes: readonly string[];
  /** Whether to move `command.outputs` aside first: not for a copy, nor after a checkpoint. */
  readonly clearsOutputs: boolean;
  /** Where its output and errors go. Its folder exists, and the file is never overwritten. */
  readonly logPath: string;
}

/** A decision as a backend gets it, once it is safe in the journal. */
export type Order =
  | { kind: "start"; launch: Launch }
  | { kind: "stop" | "suspend" | "resume"; attempt: AttemptId }
  | { kind: "amend"; attempt: AttemptId; memoryBytes: number; limitSeconds: number }
  /** The whole list of nodes to keep work off, from now on. */
  | { kind: "avoid"; nodes: readonly string[] };

export interface BackendSettings {
  /** A private folder for this batch's claims and exit records. It outlives the controller. */
  readonly folder: string;
  /** Names the batch on a shared cluster. Every token starts with it. */
  readonly batchToken: string;
  /** Takes events at any time. Times are Unix seconds. */
  report(event: BackendEvent): void;
  /** Tells the user something, such as the context and namespace that will be used. */
  say(message: string): void;
  /** Ends the run cleanly, for a fault that waiting will not cure. */
  fail(error: Error): void;
}

export interface Backend {
  readonly abilities: Abilities;
  /** `nodeLost` and `nodeBack` name a node by its index in this list. */
  readonly nodes: readonly NodeSpec[];
  /**
   * The jobs with the site's defaults and ceilings filled in. Throws an `InputError` for one that
   * it cannot run as written, before anything starts.
   */
  fit?(jobs: readonly JobSpec[]): Promise<readonly JobSpec[]>;
  /**
   * Called once, before any order, with the attempts that are live or unconfirmed. Each is
   * followed if its token was claimed, and started if not: none is lost and none runs twice.
   */
  reconcile(launches: readonly Launch[]): Promise<void>;
  /** Returns at once. What comes of an order is reported as events. */
  carryOut(orders: readonly Order[]): void;
  /** These attempts' ends are safe in the journal, so their traces may be cleaned up. */
  forget(attempts: readonly AttemptId[]): void;
  /** Lets go of the cluster. Whatever still runs is left running. */
  close(): Promise<void>;
}

import type { AttemptTable } from "./attempts.ts";
import type { Abilities, Ability } from "./backend.ts";
import type { ReadonlyTable } from "./columns.ts";
import type { Proposal, Refusal, Verdict } from "./decisions.ts";
import type { Forecast } from "./forecaster.ts";
import type { AttemptId, JobId, JobRequest, JobTable, NodeId } from "./jobs.ts";
import type { Cluster } from "./nodes.ts";
import type { Random } from "./random.ts";
import type { Reason } from "./reason.ts";

/** All that is known now. It is the same object throughout a run, and always current. */
export interface View {
  readonly now: number;
  readonly jobs: ReadonlyTable<JobTable>;
  readonly attempts: ReadonlyTable<AttemptTable>;
  readonly cluster: Cluster;
  readonly abilities: Abilities;
  /** The text behind the codes in `jobs`. */
  label(code: number): string;
  /** How many jobs are in a state, by its code. */
  readonly stateCounts: ArrayLike<number>;
  /** The attempts that are released, running or suspended, in no order. */
  readonly liveAttempts: ArrayLike<AttemptId>;
  /** A job is a member of gates, and jobs wait behind gates: together, the dependencies. */
  gatesOf(job: JobId): readonly number[];
  jobsBehind(gate: number): readonly JobId[];
}

/**
 * Notices, sent after the tables have changed. They also come while a journal is applied, when
 * nothing is being decided, so a policy rebuilds its own state from them and from nothing else.
 */
export interface Observer {
  submitted?(job: JobId, request: JobRequest): void;
  /** The job entered, or left, the `waiting` state. A resize is a leaving and an entering. */
  queued?(job: JobId): void;
  dequeued?(job: JobId): void;
  /** A person had the job run afresh, perhaps after editing it. */
  reopened?(job: JobId): void;
  /** The attempt took its resources: at release, and again when it resumes. */
  occupied?(attempt: AttemptId): void;
  /** The attempt gave them back: when it ended, or was suspended. */
  vacated?(attempt: AttemptId): void;
  started?(attempt: AttemptId): void;
  ended?(attempt: AttemptId): void;
  /** A node was lost, came back, or became avoided or trusted. NONE: the whole cluster changed. */
  nodeChanged?(node: NodeId): void;
  /** A proposal was committed, by any policy. */
  committed?(decision: Proposal): void;
}

/** How a policy acts. The engine checks each request, and commits it at once or refuses it. */
export interface Plan {
  /** Nothing more may start: the run is paused, or the backend holds as much as it will take. */
  readonly isFull: boolean;
  /** The memory that the job would take: its limit, or without one, what its siblings used. */
  packedMemoryBytes(job: JobId): number;
  /** Whether the job could start now, anywhere or on one given node. */
  fits(job: JobId, node?: NodeId): boolean;
  /**
   * Starts a waiting job, or a further copy of an active one, on the first nodes that fit or on a
   * given one. Observers hear of it before this returns.
   */
  start(job: JobId, reason: Reason, node?: NodeId): Refusal | undefined;
  propose(proposal: Proposal): Refusal | undefined;
  /** Whether the caps and the budget allow the job one more attempt: ask before moving it. */
  mayRerun(job: JobId): boolean;
  /** Asks for another round of decisions at that time. Wakes are not journalled. */
  wakeAt(time: number): void;
}

/** Who starts next, and where. */
export interface Schedule extends Observer {
  readonly needs?: readonly Ability[];
  /** Called once in each round of decisions, after the remedy. */
  pass(plan: Plan): void;
}

/** What to do about a risk or a failure. */
export interface Remedy extends Observer {
  /** What the backend must be able to do, checked before the run starts. */
  readonly needs?: readonly Ability[];
  /** Says what follows a job's last live attempt. With no verdict, the job is given up. */
  afterFailure?(attempt: AttemptId, plan: Plan): Verdict | undefined;
  /** Called in each round of decisions: after the verdicts, and then after the schedule. */
  beforeSchedule?(plan: Plan): void;
  afterSchedule?(plan: Plan): void;
}

export interface PolicyContext {
  readonly view: View;
  readonly forecast: Forecast;
  readonly random: Random;
  /** The user's settings, from `--set name=value`. */
  readonly parameters: Readonly<Record<string, string>>;
}

/** A policy is made anew for each run. */
export type SchedulePolicy = (context: PolicyContext) => Schedule;
export type RemedyPolicy = (context: PolicyContext) => Remedy;

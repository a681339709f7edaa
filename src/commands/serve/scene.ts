import type { Forecast } from "../../core/forecaster.ts";
import type { AttemptId, JobId, NodeId } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import type { Glance } from "../status/glance.ts";
import type { Action, JobAccount } from "../status/why.ts";

/** Something that was decided or noticed, in words. */
export interface Finding {
  at: number;
  text: string;
  job?: JobId;
  /** Where it is about more jobs than that one. */
  jobCount?: number;
}

export interface Standing extends Omit<Glance, "running"> {
  title: string;
  /** Where the jobs run, and who is in charge of them. */
  subtitle: string;
  /** Whether a controller is following the jobs. */
  isRunning: boolean;
  /** A cluster's work has no time left to show. */
  isEndless?: boolean;
}

/** An attempt's `logPath` is empty where the log is not ours to read. */
export interface JobStory extends Omit<JobAccount, "actions" | "otherMatches"> {
  actions: Pick<Action, "at" | "text">[];
}

/** With no `jobs`, it is about the whole batch. */
export type Steering = { action: "cancel" | "retry" | "pause" | "resume"; jobs?: readonly JobId[] };

/** What a dashboard looks at: a batch of ours, or a cluster that is being watched. */
export interface Scene {
  /** Jobs' numbers mean the same in two scenes only if this is equal. */
  readonly id: string;
  readonly view: View;
  readonly forecast: Forecast;
  standing(now: number): Standing;
  isListed(job: JobId): boolean;
  nameOf(job: JobId): string;
  /** Newest first. */
  findings(most: number): Finding[];
  story(job: JobId): JobStory;
  stateReason?(job: JobId): string | undefined;
  nodeReason?(node: NodeId): string | undefined;
  ending?(attempt: AttemptId): { words: string; outputTail: string[] };
  /** Says how many jobs it touched. A scene without it can only be looked at. */
  steer?(steering: Steering): Promise<number>;
}

export interface Served {
  /** With its token. */
  url: string;
  /** Lets the pages that are open see the final state first. */
  close(): Promise<void>;
}

export type Serve = (scene: Scene) => Promise<Served>;

/** A job as a page refers to it. Its number counts from 1, as at the command line. */
export interface JobLink {
  number: number;
  name: string;
}

export const linkTo = (scene: Scene, job: JobId): JobLink => ({
  number: job + 1,
  name: scene.nameOf(job),
});

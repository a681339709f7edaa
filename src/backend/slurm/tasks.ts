import type { BackendSettings, Launch } from "../../core/backend.ts";
import type { Ended } from "../../core/events.ts";
import type { AttemptId } from "../../core/jobs.ts";
import type { SlowStart } from "../slow-start.ts";
import type { Allowance } from "./allowance.ts";
import type { Environment } from "./commands.ts";
import { formatIndexes } from "./option-values.ts";
import type { Pace } from "./pace.ts";
import type { QueueRow } from "./queue.ts";
import { type Claim, digestOf, type Records, type Submission } from "./records.ts";
import { expandNodes } from "./sacct/node-list.ts";
import { ARGUMENT_VARIABLE, placementOf, settingsOf } from "./settings.ts";
import type { Site } from "./site.ts";
import { type Rules, rulesFor } from "./site-rules.ts";

export type Sizes = Pick<Launch, "memoryBytes" | "limitSeconds">;

/** One attempt, from its order until the journal has its end. */
export interface Task {
  launch: Launch;
  readonly orderedAt: number;
  /** Equal for the attempts of one script. Empty for a jobs file's command without conditions. */
  readonly family: string;
  readonly rules: Rules;
  /** Unset while it waits here for its turn to be submitted. */
  chunk?: Chunk;
  index: number;
  row?: QueueRow;
  note?: string;
  start?: Claim["start"];
  /** Its command has ended, though Slurm has yet to say how. */
  hasExited?: boolean;
  isStopping?: boolean;
  /** Slurm should drop it, and whether it has been told so. */
  withdrawal?: "due" | "sent";
  amendment?: { readonly sizes: Sizes; isSent: boolean };
  /** Since when Slurm has given a reason for which it can never start. */
  stuckAt?: number;
  /** Since when its end has been expected at any moment. */
  leavingAt?: number;
  /** Since when Slurm has been done with it. */
  leftAt?: number;
  /** When its claim last grew, once Slurm has given it up. */
  beat?: { readonly length: number; readonly at: number };
  end?: "unconfirmed" | "confirmed";
}

/** A submission, with those of its attempts that are not yet forgotten. */
export interface Chunk {
  readonly submission: Submission;
  readonly tasks: Set<Task>;
  /** When Slurm last showed it, or since when it may have had it. */
  seenAt: number;
}

/** What the parts of the backend share. */
export interface Context {
  readonly settings: BackendSettings;
  readonly env: Environment;
  /** The backend is closing, and waits for no answer. */
  readonly signal: AbortSignal;
  readonly site: Site;
  readonly records: Records;
  readonly tasks: Tasks;
  readonly pace: Pace;
  readonly allowance: Allowance;
  readonly slowStart: SlowStart;
  /** Says each thing once. */
  mention(message: string): void;
}

export const now = (): number => Date.now() / 1000;

/** Waits in Slurm's queue, as far as is known. */
export function isQueued(task: Task): boolean {
  return task.chunk !== undefined && !task.start && !task.withdrawal && task.leftAt === undefined;
}

/** How Slurm's commands name these tasks of one submission. */
export function slurmId({ jobId, isArray }: Submission, tasks: readonly Task[]): string {
  const indexes = formatIndexes(tasks.map((task) => task.index));
  if (!isArray) return String(jobId);
  return tasks.length === 1 ? `${jobId}_${indexes}` : `${jobId}_[${indexes}]`;
}

export function groupBy<Item, Key>(
  items: Iterable<Item>,
  keyOf: (item: Item) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

function familyOf({ name, command }: Launch): string {
  const { script, options } = settingsOf(command);
  if (!script && !options.dependency && !options.begin && !options.hold) return "";
  const args = Object.entries(command.env).filter(([key]) => key.startsWith(ARGUMENT_VARIABLE));
  return digestOf(JSON.stringify([name, command.run, args]));
}

/** The attempts that the backend holds, and the submissions that they are in. */
export class Tasks {
  readonly chunks: Map<string, Chunk> = new Map();
  /** In the order in which they were released. */
  readonly unsent: Set<Task> = new Set();
  /** Those whose end is not confirmed. */
  readonly open: Set<Task> = new Set();
  readonly #byAttempt = new Map<AttemptId, Task>();
  readonly #byToken = new Map<string, Task>();

  add(launch: Launch, site: Site): Task {
    const rules = rulesFor(site, placementOf(settingsOf(launch.command).options));
    const task: Task = { launch, orderedAt: now(), family: familyOf(launch), rules, index: 0 };
    this.#byAttempt.set(launch.attempt, task);
    this.#byToken.set(launch.token, task);
    this.unsent.add(task);
    this.open.add(task);
    return task;
  }

  ofAttempt(attempt: AttemptId): Task | undefined {
    return this.#byAttempt.get(attempt);
  }

  ofToken(token: string): Task | undefined {
    return this.#byToken.get(token);
  }

  addChunk(submission: Submission): Chunk {
    const chunk: Chunk = { submission, tasks: new Set(), seenAt: submission.at };
    for (const [index, token] of Object.entries(submission.tokens)) {
      const task = this.#byToken.get(token);
      if (task === undefined) continue;
      task.chunk?.tasks.delete(task);
      Object.assign(task, { chunk, index: Number(index) });
      chunk.tasks.add(task);
      this.unsent.delete(task);
    }
    this.chunks.set(submission.name, chunk);
    return chunk;
  }

  /** Slurm does not have it after all, so it is to be submitted anew. */
  takeBack(task: Task): void {
    task.chunk?.tasks.delete(task);
    task.chunk = task.row = task.leftAt = undefined;
    if (task.amendment) task.amendment.isSent = false;
    this.unsent.add(task);
  }

  remove(task: Task): void {
    task.chunk?.tasks.delete(task);
    this.#byAttempt.delete(task.launch.attempt);
    this.#byToken.delete(task.launch.token);
  }
}

export function reportEnd(
  context: Context,
  task: Task,
  ending: Omit<Ended, "kind" | "attempt">,
  isConfirmed: boolean = true,
): void {
  const { tasks, slowStart, settings } = context;
  // A success was counted when its command exited.
  if (!task.end && ending.outcome !== "completed")
    slowStart.ended(ending.outcome, tasks.open.size, now());
  task.end = isConfirmed ? "confirmed" : "unconfirmed";
  tasks.unsent.delete(task);
  if (isConfirmed) tasks.open.delete(task);
  settings.report({ kind: "ended", attempt: task.launch.attempt, ...ending });
}

/** Tells `status` and `why` what an attempt waits for, and what Slurm calls it. */
export function reportNote({ settings }: Context, task: Task, detail: string): void {
  const submission = task.chunk?.submission;
  const backendId = submission?.jobId && slurmId(submission, [task]);
  const note = `${backendId} ${detail}`;
  if (note === task.note) return;
  task.note = note;
  settings.report({ kind: "noted", attempt: task.launch.attempt, backendId, detail });
}

export function reportStart(context: Context, task: Task, start: Claim["start"]): void {
  if (task.start || !start) return;
  task.start = start;
  if (task.family) context.records.extendLineage(task.family, { hasStarted: true });
  const { attempt } = task.launch;
  context.settings.report({
    kind: "started",
    attempt,
    at: start.at,
    nodes: expandNodes(start.nodes),
  });
}

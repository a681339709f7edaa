import { callSlurm, complaintOf, isUnanswered } from "./commands.ts";
import { exclusionText, nodesToExclude } from "./exclusion.ts";
import { parseLimit, parseMemory } from "./option-values.ts";
import type { QueueRow } from "./queue.ts";
import { memoryUnitOf, slurmSizes } from "./sbatch-call.ts";
import {
  type Chunk,
  type Context,
  groupBy,
  isQueued,
  now,
  type Sizes,
  slurmId,
  type Task,
} from "./tasks.ts";
import { spareShare, throttleOf, unfinishedCount } from "./throttle.ts";

const MEMORY_FIELDS: Readonly<Record<string, string | undefined>> = {
  mem: "MinMemoryNode",
  "mem-per-cpu": "MinMemoryCPU",
};
const MOST_UPDATES_A_ROUND = 8;

/** Changes what Slurm already holds. A job that is changed keeps its place in the queue. */
export class Changes {
  readonly #context: Context;
  #callCount = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Says whether it called Slurm. */
  async make(avoided: readonly string[]): Promise<boolean> {
    const chunks = [...this.#context.tasks.chunks.values()].filter(
      (chunk) => chunk.submission.jobId,
    );
    this.#callCount = 0;
    await this.#withdraw(chunks);
    for (const chunk of chunks) {
      const queued = [...chunk.tasks].filter(isQueued);
      if (queued.length === 0 || this.#callCount >= MOST_UPDATES_A_ROUND) continue;
      await this.#exclude(chunk, queued, avoided);
      await this.#amend(chunk, queued);
      await this.#widen(chunk, queued[0]);
    }
    return this.#callCount > 0;
  }

  async #withdraw(chunks: readonly Chunk[]): Promise<void> {
    const due = chunks
      .map(({ submission, tasks }) => ({
        submission,
        tasks: [...tasks].filter((task) => task.withdrawal === "due"),
      }))
      .filter(({ tasks }) => tasks.length > 0);
    if (due.length === 0) return;
    const ids = due.map(({ submission, tasks }) => slurmId(submission, tasks));
    if (!(await this.#call("scancel", ["--quiet", ...ids]))) return;
    for (const { tasks } of due) for (const task of tasks) task.withdrawal = "sent";
    this.#context.pace.hear("pressing", now());
  }

  async #exclude({ submission }: Chunk, queued: Task[], avoided: readonly string[]): Promise<void> {
    const nodes = submission.isPinned ? [] : nodesToExclude(queued[0], avoided, submission.shunned);
    if (String(nodes) === String(submission.excluded)) return;
    const field = `ExcNodeList=${exclusionText(queued[0].launch, nodes)}`;
    if (!(await this.#update(slurmId(submission, queued), [field]))) return;
    submission.excluded = nodes;
    this.#context.records.saveSubmission(submission);
  }

  async #amend({ submission }: Chunk, queued: Task[]): Promise<void> {
    const due = queued.filter(({ amendment }) => amendment && !amendment.isSent);
    const groups = groupBy(due, (task) => amendmentFields(task).join(" "));
    for (const [fields, tasks] of groups) {
      if (this.#callCount >= MOST_UPDATES_A_ROUND) return;
      const amendments = tasks.map((task) => task.amendment);
      if (fields && !(await this.#update(slurmId(submission, tasks), fields.split(" ")))) return;
      for (const amendment of amendments) if (amendment) amendment.isSent = true;
      this.#context.pace.hear("pressing", now());
    }
  }

  /** Gives a chunk the share of its script's `%N` that earlier chunks no longer need. */
  async #widen(chunk: Chunk, task: Task): Promise<void> {
    const { submission } = chunk;
    if (throttleOf(task) === 0 || !submission.isArray) return;
    const had = submission.throttle;
    const share = Math.min(unfinishedCount(chunk), had + spareShare(this.#context.tasks, task));
    if (share <= had) return;
    // A share that is written down and not used is safe, and the reverse is not.
    submission.throttle = share;
    this.#context.records.saveSubmission(submission);
    await this.#update(String(submission.jobId), [`ArrayTaskThrottle=${share}`]);
  }

  #update(id: string, fields: readonly string[]): Promise<boolean> {
    return this.#call("scontrol", ["update", `JobId=${id}`, ...fields]);
  }

  /** Whether Slurm answered. It says no for a task that has just started or ended, which is no fault. */
  async #call(program: string, args: readonly string[]): Promise<boolean> {
    this.#callCount++;
    const { env, signal } = this.#context;
    const answer = await callSlurm(program, args, { env, signal });
    return !isUnanswered(answer) || complaintOf(answer) === "";
  }
}

function amendmentFields({ launch, amendment }: Task): string[] {
  const [had, wanted] = [launch, { ...launch, ...amendment?.sizes }].map(slurmSizes);
  const memoryField = MEMORY_FIELDS[memoryUnitOf(launch).option];
  return [
    ...(memoryField && wanted.megabytes !== had.megabytes
      ? [`${memoryField}=${wanted.megabytes}`]
      : []),
    ...(wanted.minutes !== had.minutes ? [`TimeLimit=${wanted.minutes}`] : []),
  ];
}

export function resize(context: Context, task: Task, sizes: Sizes): void {
  const hasNewLimit = sizes.limitSeconds !== task.launch.limitSeconds;
  task.launch = { ...task.launch, ...sizes };
  task.amendment = undefined;
  // The wrapper finds its memory among Slurm's variables, but not its time.
  if (task.chunk && hasNewLimit)
    context.records.reviseTask(task.chunk.submission, task.index, task.launch);
  context.settings.report({ kind: "amended", attempt: task.launch.attempt, ...sizes });
}

/** Only the queue shows whether an amendment came before the start, and whether the site let it. */
export function confirmAmendment(context: Context, task: Task, row: QueueRow): void {
  const { launch, amendment } = task;
  if (!amendment?.isSent) return;
  const wanted = slurmSizes({ ...launch, ...amendment.sizes });
  const hasMemory =
    /^\d/.test(row.memory) && parseMemory(row.memory) === parseMemory(`${wanted.megabytes}`);
  const hasLimit =
    /^\d/.test(row.limit) && parseLimit(row.limit) === parseLimit(`${wanted.minutes}`);
  const { memoryBytes } = hasMemory ? amendment.sizes : launch;
  const { limitSeconds } = hasLimit ? amendment.sizes : launch;
  task.amendment = undefined;
  if (memoryBytes !== launch.memoryBytes || limitSeconds !== launch.limitSeconds) {
    resize(context, task, { memoryBytes, limitSeconds });
  } else if (row.state === "PENDING") {
    context.mention(
      "Slurm does not let a waiting job be resized. Later submissions get the new size.",
    );
  }
}

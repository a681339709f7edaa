import { Sign } from "../../core/attempts.ts";
import { SurroundingsError } from "../../core/errors.ts";
import { Accounting } from "./accounting.ts";
import { confirmAmendment } from "./changes.ts";
import {
  failedToLaunch,
  hasEnded,
  isDeadEnd,
  isHeld,
  listQueue,
  type QueueRow,
  waitingNote,
} from "./queue.ts";
import { abandon, acknowledge } from "./receipts.ts";
import type { Revocation } from "./records.ts";
import { Settler } from "./settler.ts";
import {
  type Chunk,
  type Context,
  groupBy,
  now,
  reportNote,
  reportStart,
  type Task,
} from "./tasks.ts";

/** A reason may be left over from before an amendment, until Slurm next looks at the job. */
const STUCK_SECONDS = 10;
const LEAVING_SECONDS = 30;

/** Keeps up with the attempts: by their claims, and by one query for them all. */
export class Follower {
  /** When Slurm last answered; 0 while it does not. */
  answeredAt: number = 0;
  readonly #context: Context;
  readonly #accounting: Accounting;
  readonly #settler: Settler;
  /** Since when the controller has answered without showing a submission that is in doubt. */
  readonly #missedAt = new WeakMap<Chunk, number>();
  #isSilent = false;

  constructor(context: Context) {
    this.#context = context;
    this.#accounting = new Accounting(context);
    this.#settler = new Settler(context, this.#accounting);
  }

  /** Looks at the batch's own folder, which costs the cluster nothing. */
  glance(): void {
    const { records, tasks, pace, slowStart } = this.#context;
    let hasNews = false;
    for (const name of records.claimNames()) {
      const [token, result] = name.split(".");
      const task = tasks.ofToken(token);
      if (!task?.chunk || task.end || task.hasExited) continue;
      if (!task.start) reportStart(this.#context, task, records.claim(token)?.start);
      if (result === undefined) continue;
      task.hasExited = hasNews = true;
      if (result === "done") slowStart.ended("completed", tasks.open.size, now());
      else pace.hear("pressing", now());
    }
    if (hasNews) this.#expectEnd();
  }

  /** With nothing else under way, all that follows waits for the news. */
  #expectEnd(): void {
    const { tasks, pace } = this.#context;
    const isBusy = [...tasks.open].some(
      (task) => task.chunk && !task.hasExited && !task.withdrawal,
    );
    pace.hear(isBusy ? "routine" : "pressing", now());
  }

  async query(): Promise<void> {
    const { tasks, allowance, pace } = this.#context;
    const askedAt = now();
    pace.asked(askedAt);
    const rows = await this.#listQueue();
    if (rows === undefined) return;
    this.answeredAt = now();
    allowance.saw(rows);
    const bySubmission = groupBy(rows, (row) => row.submission);
    const left: Task[] = [];
    for (const chunk of [...tasks.chunks.values()]) {
      const own = bySubmission.get(chunk.submission.name) ?? [];
      if (own.length > 0) chunk.seenAt = askedAt;
      if (!chunk.submission.jobId && !(await this.#resolveDoubt(chunk, own[0]))) continue;
      const byIndex = new Map(own.map((row) => [row.index, row]));
      for (const task of chunk.tasks) {
        if (task.end !== "confirmed" && this.#hasLeft(task, byIndex.get(task.index), askedAt))
          left.push(task);
      }
    }
    if (left.length > 0) await this.#settler.settle(left);
    // An end that is imminent is worth a few quick looks, but an epilog may hang for hours.
    const isLeaving = ({ leavingAt = 0, leftAt }: Task): boolean =>
      leftAt === undefined && now() - leavingAt < LEAVING_SECONDS;
    if ([...tasks.open].some(isLeaving)) this.#expectEnd();
  }

  async #listQueue(): Promise<QueueRow[] | undefined> {
    const { records, env, signal, settings } = this.#context;
    try {
      const rows = await listQueue(records.submissionsFolder, { env, signal });
      if (this.#isSilent) settings.say("Slurm answers again.");
      this.#isSilent = false;
      return rows;
    } catch (error) {
      if (!(error instanceof SurroundingsError)) throw error;
      if (!this.#isSilent && !signal.aborted)
        settings.say(`${error.message}. The jobs go on; waiting for Slurm.`);
      this.#isSilent = true;
      this.answeredAt = 0;
      return undefined;
    }
  }

  /** Whether Slurm proves to have a submission for which sbatch gave no answer. */
  async #resolveDoubt(chunk: Chunk, row: QueueRow | undefined): Promise<boolean> {
    const { records, site, pace } = this.#context;
    const starts = [...chunk.tasks].map((task) => records.claim(task.launch.token)?.start);
    const mayBeForgotten = now() - chunk.submission.at >= site.memorySeconds;
    const jobId =
      row?.jobId ??
      starts.find(Boolean)?.jobId ??
      (mayBeForgotten ? await this.#accounting.findJobId(chunk.submission) : undefined);
    if (jobId) {
      acknowledge(this.#context, chunk, jobId);
      return true;
    }
    // The request may still lie with a busy controller, behind the query that missed it.
    const missedAt = this.#missedAt.get(chunk) ?? now();
    this.#missedAt.set(chunk, missedAt);
    if (now() - missedAt >= site.messageSeconds)
      await abandon(this.#context, chunk, [...chunk.tasks]);
    pace.hear("routine", now());
    return false;
  }

  /** Takes in what the queue says of a task, and says whether Slurm is done with it. */
  #hasLeft(task: Task, row: QueueRow | undefined, askedAt: number): boolean {
    const context = this.#context;
    task.row = row;
    if (row) confirmAmendment(context, task, row);
    if (row?.state === "PENDING") this.#waits(task, row);
    else if (!task.start)
      reportStart(context, task, context.records.claim(task.launch.token)?.start);
    if (row === undefined || hasEnded(row.state)) {
      task.leftAt ??= askedAt;
      return true;
    }
    task.leftAt = undefined;
    if (!task.end) reportNote(context, task, waitingNote(row));
    if (row.state === "COMPLETING" || task.hasExited || task.withdrawal) task.leavingAt ??= now();
    return false;
  }

  #waits(task: Task, row: QueueRow): void {
    const { records, pace } = this.#context;
    if (task.withdrawal) return;
    if (failedToLaunch(row)) {
      this.#withdraw(task, {
        outcome: "node-failure",
        detail: `Slurm could not launch it (${row.reason})`,
      });
    } else if (task.start) {
      // Slurm has requeued it. The rerun is the remedy's to decide, unless a person holds the job.
      if (isHeld(row)) return;
      records.noteRequeue(task.launch.token);
      task.withdrawal = "due";
    } else if (!isDeadEnd(row)) {
      task.stuckAt = undefined;
    } else if (task.chunk && task.chunk.submission.excluded.length > 0) {
      task.chunk.submission.isPinned = true;
    } else {
      task.stuckAt ??= now();
      pace.hear("routine", now());
      if (now() - task.stuckAt < STUCK_SECONDS) return;
      const detail = `Slurm will never start it (${row.reason})`;
      this.#withdraw(task, { outcome: "failed", signs: Sign.cannotStart, detail });
    }
  }

  #withdraw(task: Task, why: Revocation): void {
    if (!this.#context.records.revoke(task.launch.token, why).start) task.withdrawal = "due";
  }
}

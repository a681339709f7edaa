import { Sign } from "../../core/attempts.ts";
import { InputError } from "../../core/errors.ts";
import { readLogTail } from "../error-text.ts";
import type { Accounting, Entries } from "./accounting.ts";
import { judge } from "./ending.ts";
import { abandon } from "./receipts.ts";
import type { Claim } from "./records.ts";
import { expandNodes } from "./sacct/node-list.ts";
import type { SacctRecord } from "./sacct/records.ts";
import { type Context, now, reportEnd, reportStart, type Task } from "./tasks.ts";

/** Accounting normally hears of a job within 5 seconds. */
const ACCOUNTING_PATIENCE_SECONDS = 20;
/** Slurm takes no sample of a job as short as this. */
const BRIEF_SECONDS = 1;
const MAKES_STEPS = /\b(srun|mpirun|mpiexec)\b/;
const SILENT_BEATS = 3;
/** These come from the job's own node, which shows that nothing of the job is left there. */
const WITNESSED = /^(COMPLETED|FAILED|OUT_OF_MEMORY|TIMEOUT|DEADLINE|PREEMPTED|CANCELLED)$/;
const MOST_BLIND_LAUNCHES = 16;

/** Whether accounting could add to what the queue and the claim say. */
function needsAccounting({ launch, row }: Task, claim: Claim | undefined): boolean {
  if (!claim?.start) return row === undefined && !claim?.revocation;
  if (row === undefined || claim.wasRequeued) return true;
  const isBrief = claim.exit !== undefined && claim.exit.at - claim.start.at < BRIEF_SECONDS;
  return row.state !== "OUT_OF_MEMORY" && (!isBrief || MAKES_STEPS.test(launch.command.run));
}

/** Finds out how the attempts ended that Slurm is done with, and reports it. */
export class Settler {
  readonly #context: Context;
  readonly #accounting: Accounting;
  /** Where launches have failed, for as long as none has succeeded. */
  #blindNodes: string[] | undefined = [];

  constructor(context: Context, accounting: Accounting) {
    this.#context = context;
    this.#accounting = accounting;
  }

  async settle(left: readonly Task[]): Promise<void> {
    const { records, pace } = this.#context;
    const wanting = new Set(
      left.filter((task) => needsAccounting(task, records.claim(task.launch.token))),
    );
    const entries = wanting.size > 0 ? await this.#accounting.entriesOf([...wanting]) : undefined;
    for (const task of left) {
      const record = entries?.finalRecord(task);
      const mayCome = entries && !record && task.start && wanting.has(task);
      if (mayCome && now() - (task.leftAt ?? 0) < ACCOUNTING_PATIENCE_SECONDS) {
        pace.hear("routine", now());
      } else if (
        task.row ||
        task.start ||
        task.withdrawal ||
        (await this.#hasEndedUnseen(task, entries))
      ) {
        this.#conclude(task, record);
      }
    }
  }

  /** A task that never started is gone from the queue: someone cancelled it, or a crash lost it. */
  async #hasEndedUnseen(task: Task, entries: Entries | undefined): Promise<boolean> {
    const { site, records } = this.#context;
    const { chunk, leftAt = 0 } = task;
    if (!chunk || chunk.seenAt >= leftAt || records.claim(task.launch.token)) return true;
    // The controller would still list an array that had been cancelled so lately.
    if (leftAt - chunk.seenAt >= site.memorySeconds) {
      if (!site.hasAccounting || entries?.knows(chunk.submission)) return true;
      if (!entries) return false;
    }
    this.#context.mention(
      "Slurm's controller lost jobs that it had accepted. They are submitted again.",
    );
    await abandon(this.#context, chunk, [task]);
    return false;
  }

  #conclude(task: Task, record: SacctRecord | undefined): void {
    const context = this.#context;
    const { launch, row, isStopping = false } = task;
    const claim = context.records.revoke(launch.token);
    const nodes = claim.start?.nodes || row?.nodes || String(record?.nodes ?? "");
    reportStart(context, task, claim.start);
    // After a requeue, the queue tells of Slurm's copy and not of the run.
    const state = claim.wasRequeued ? (record?.state ?? "REQUEUED") : (row?.state ?? record?.state);
    let tail: string | undefined;
    const logTail = (): string => (tail ??= readLogTail(launch.logPath));
    const verdict = judge({ launch, claim, state, record, isStopping, nodes, logTail });

    const isWitnessed =
      WITNESSED.test(state ?? "") && claim.start?.jobId === task.chunk?.submission.jobId;
    const isConfirmed =
      !claim.start || claim.exit !== undefined || isWitnessed || this.#hasFallenSilent(task, claim);
    if (!isConfirmed) context.pace.hear("routine", now());
    if (!isConfirmed && task.end) return;
    const at = claim.exit?.at ?? (record?.end || row?.endAt || now());
    if (claim.start) this.#blindNodes = undefined;
    else if (verdict.outcome === "node-failure") this.#failedToLaunch(task, nodes, at);
    const ending = {
      ...verdict,
      at: Math.min(at, now()),
      exitCode: claim.exit?.status ?? (record?.exitCode || undefined),
      peakMemoryBytes: record?.peakMemoryBytes || undefined,
      cpuSeconds: record?.cpuSeconds || undefined,
      ...(!isConfirmed && { signs: Sign.unconfirmed }),
    };
    reportEnd(context, task, ending, isConfirmed);
  }

  /** A job may live on when Slurm has lost its node, and it marks its claim for as long as it does. */
  #hasFallenSilent(task: Task, { length }: Claim): boolean {
    if (task.beat?.length !== length) task.beat = { length, at: now() };
    return now() - task.beat.at >= SILENT_BEATS * this.#context.site.beatSeconds;
  }

  /** The node is blamed, unless no node at all can launch a job. */
  #failedToLaunch(task: Task, nodes: string, at: number): void {
    const { settings, records, tasks } = this.#context;
    settings.report({
      kind: "started",
      attempt: task.launch.attempt,
      at,
      nodes: expandNodes(nodes),
    });
    if ([...tasks.open].some((other) => other.start)) this.#blindNodes = undefined;
    if (
      (this.#blindNodes?.push(nodes) ?? 0) < MOST_BLIND_LAUNCHES ||
      new Set(this.#blindNodes).size < 2
    )
      return;
    settings.fail(
      new InputError(
        `No job could be launched. The compute nodes probably cannot write to ${records.folder}. Choose a --state on a disk that they share.`,
      ),
    );
  }
}

import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { Sign } from "../../core/attempts.ts";
import { MINUTE } from "../../core/units.ts";
import { shellQuote } from "../job-shell.ts";
import { type Answer, callSlurm, complaintOf } from "./commands.ts";
import { exclusionText, nodesToExclude } from "./exclusion.ts";
import { gatherArrays, shunnedNodesAmong } from "./gathering.ts";
import { formatIndexes } from "./option-values.ts";
import { optionWords, type SbatchOptions } from "./options.ts";
import { abandon, acknowledge } from "./receipts.ts";
import type { Submission } from "./records.ts";
import { jobIdIn, refusalIn, sbatchOptions, withoutConditions } from "./sbatch-call.ts";
import { INDEX_VARIABLE, settingsOf } from "./settings.ts";
import { type Chunk, type Context, now, reportEnd, reportNote, type Task } from "./tasks.ts";
import { spareShare, throttleOf } from "./throttle.ts";

const WRAPPER = readFileSync(new URL("wrapper.sh", import.meta.url), "utf8");
const MOST_CALLS_A_ROUND = 4;

/** What Slurm refused for a reason that a change to the call may remove. */
interface Concessions {
  isPinned?: boolean;
  isDependencyGone?: boolean;
}

/** Submits the arrays that the site has room for, and deals with its refusals. */
export class Submitter {
  readonly #context: Context;
  #closedUntil = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Says whether it called Slurm. */
  async submit(avoided: readonly string[]): Promise<boolean> {
    let callCount = 0;
    for (const group of gatherArrays(this.#context.tasks)) {
      const batch = this.#affordable(group);
      if (batch.length === 0) continue;
      // Until a lost answer is made good, the site's count and the script's array id are unknown.
      if (callCount === MOST_CALLS_A_ROUND || this.#isInDoubt() || now() < this.#closedUntil) break;
      callCount++;
      await this.#send(batch, avoided);
    }
    return callCount > 0;
  }

  #isInDoubt(): boolean {
    return [...this.#context.tasks.chunks.values()].some(
      ({ submission, tasks }) => !submission.jobId && tasks.size > 0,
    );
  }

  #affordable(group: Task[]): Task[] {
    const { allowance, site, tasks } = this.#context;
    const [first] = group;
    if (throttleOf(first) > 0 && spareShare(tasks, first) <= 0) return [];
    const room = allowance.room(first.rules, now());
    for (const task of group.slice(room)) {
      reportNote(this.#context, task, "it waits for room under the site's limit on queued jobs");
    }
    return group.slice(0, Math.min(room, site.mostArrayTasks));
  }

  async #send(
    batch: Task[],
    avoided: readonly string[],
    conceded: Concessions = {},
  ): Promise<void> {
    const { records, tasks, env, signal } = this.#context;
    const [first] = batch;
    const submission = this.#describe(batch, avoided, conceded);
    // Write first: whatever becomes of this process, the next one knows what to look for.
    records.saveSubmission(submission);
    const chunk = tasks.addChunk(submission);
    await Promise.all(batch.map((task) => records.addTask(submission, task.index, task.launch)));
    writeFileSync(records.scriptPath(submission), this.#script(submission, first));

    const args = [
      ...optionWords(this.#options(submission, batch, conceded)),
      records.scriptPath(submission),
    ];
    const answer = await callSlurm("sbatch", args, {
      env,
      signal,
      cwd: first.launch.command.folder,
    });
    const jobId = jobIdIn(answer);
    chunk.seenAt = now();
    if (jobId === undefined) return this.#refused(chunk, answer, avoided, conceded);
    this.#context.allowance.submitted(batch.length);
    acknowledge(this.#context, chunk, jobId);
    if (answer.stderr.trim()) this.#context.mention(`Slurm says: ${complaintOf(answer)}`);
  }

  #describe(batch: Task[], avoided: readonly string[], { isPinned }: Concessions): Submission {
    const { site, tasks } = this.#context;
    const [first] = batch;
    const isScriptArray = settingsOf(first.launch.command).script?.array !== undefined;
    // Where the site allows them, squeue shows the script's own indexes.
    const own = batch.map(({ launch }) =>
      isScriptArray ? Number(launch.command.env[INDEX_VARIABLE]) : NaN,
    );
    const keepsOwn =
      own.every((index) => index < site.arraySize) && new Set(own).size === own.length;
    const shunned = shunnedNodesAmong(tasks)(first);
    return {
      name: randomBytes(6).toString("hex"),
      at: now(),
      tokens: Object.fromEntries(
        batch.map(({ launch }, at) => [keepsOwn ? own[at] : at, launch.token]),
      ),
      isArray: site.arraySize > 1 && (batch.length > 1 || isScriptArray),
      shunned,
      excluded: isPinned ? [] : nodesToExclude(first, avoided, shunned),
      isPinned,
      throttle: throttleOf(first) && Math.min(batch.length, spareShare(tasks, first)),
    };
  }

  #script(submission: Submission, { launch, family }: Task): string {
    const { records, site } = this.#context;
    const { script } = settingsOf(launch.command);
    return [
      "#!/bin/bash",
      // Slurm reads what it is to do with burst buffers from the script itself.
      ...(script?.header.match(/^#(DW|BB)\w* .*/gm) ?? []),
      `_records=${shellQuote(records.folder)}`,
      `_submission=${submission.name}`,
      `_beat_seconds=${site.beatSeconds}`,
      `_first_array_id=${(script?.array && records.lineage(family).arrayId) ?? ""}`,
      WRAPPER,
    ].join("\n");
  }

  #options(
    submission: Submission,
    batch: Task[],
    { isDependencyGone = false }: Concessions,
  ): SbatchOptions {
    const { records } = this.#context;
    const [{ launch, family }] = batch;
    const { isArray, throttle, excluded } = submission;
    const options = sbatchOptions(launch);
    const hasStarted = family !== "" && records.lineage(family).hasStarted;
    const indexes = formatIndexes(batch.map((task) => task.index));
    const log = `${records.taskPath(submission, "").replaceAll("%", "%%")}${isArray ? "%a" : 0}.log`;
    return {
      ...(hasStarted ? withoutConditions(options, isDependencyGone) : options),
      ...(excluded.length > 0 && { exclude: exclusionText(launch, excluded) }),
      ...(isArray && { array: throttle > 0 ? `${indexes}%${throttle}` : indexes }),
      "job-name": batch.every((task) => task.launch.name === launch.name)
        ? launch.name
        : "forestall",
      output: log,
      error: log,
      "open-mode": "append",
      parsable: true,
    };
  }

  async #refused(
    chunk: Chunk,
    answer: Answer,
    avoided: readonly string[],
    conceded: Concessions,
  ): Promise<void> {
    const context = this.#context;
    const batch = [...chunk.tasks];
    const [{ rules, family }] = batch;
    const [refusal, words] = [refusalIn(answer), complaintOf(answer)];
    if (refusal === "unanswered") {
      if (context.signal.aborted) return;
      context.mention(
        "sbatch gave no answer. Nothing is submitted again until the queue shows that it was lost.",
      );
      return context.pace.hear("pressing", now());
    }
    await abandon(context, chunk, batch);

    if (refusal === "too-many") {
      context.mention(`Slurm takes no more jobs for now (${words}). The rest wait for room.`);
      context.allowance.refused(rules, batch.length, now());
    } else if (refusal === "closed") {
      context.mention(`Slurm takes no jobs for now (${words}). Waiting.`);
      this.#closedUntil = now() + MINUTE;
    } else if (refusal === "nodes" && chunk.submission.excluded.length > 0) {
      await this.#send(batch, avoided, { ...conceded, isPinned: true });
    } else if (
      refusal === "dependency" &&
      !conceded.isDependencyGone &&
      family &&
      context.records.lineage(family).hasStarted
    ) {
      // Slurm has forgotten the job that these waited for, but a sibling's start shows how it ended.
      await this.#send(batch, avoided, { ...conceded, isDependencyGone: true });
    } else {
      const detail = `Slurm refused it: ${words}`;
      for (const task of batch)
        reportEnd(context, task, { at: now(), outcome: "failed", signs: Sign.cannotStart, detail });
    }
  }
}

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, SurroundingsError } from "../../core/errors.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import { DAY, GIB, KIB, MIB, MINUTE } from "../../core/units.ts";
import { shellQuote } from "../job-shell.ts";
import { callSlurm, complaintOf, type Environment } from "./commands.ts";
import { CALLER_VARIABLES } from "./environment.ts";
import { parseLimit } from "./option-values.ts";
import { at, optionWords, parseOptions, type SbatchOptions, textOf } from "./options.ts";
import { hasEnded, listQueue } from "./queue.ts";
import { replaceFile } from "./records.ts";
import { jobIdIn, refusalIn } from "./sbatch-call.ts";
import { overrule } from "./script-request.ts";
import { placementOf, settingsOf } from "./settings.ts";
import type { Site } from "./site.ts";
import { rulesFor } from "./site-rules.ts";

const SCRIPT = readFileSync(new URL("controller-job.sh", import.meta.url), "utf8");
const BYTES_PER_JOB = 4 * KIB;
/** Slurm may send the signal a minute before it is asked to. */
const RENEWAL_SECONDS = MINUTE;
const FULL_QUEUE_MS = 10_000;

export interface ControllerJob {
  /** A private folder of this batch's controller. */
  readonly folder: string;
  /** Up to where a flag may be added, and from there on. */
  readonly command: readonly string[];
  readonly words: readonly string[];
  /** The batch, fitted to the site. */
  readonly jobs: readonly JobSpec[];
  /** The user's own options for the controller's job. */
  readonly sbatch: readonly string[];
}

export const controllerLog = (folder: string): string => join(folder, "controller.log");

/** The id of this batch's controller, if Slurm has one waiting or running. */
export async function findController(
  folder: string,
  env: Environment,
): Promise<string | undefined> {
  const rows = await listQueue(folder, { env });
  return rows.find((row) => row.submission && !hasEnded(row.state))?.jobId;
}

/** The batch's account pays. Its partition may be one for GPUs, so the default is tried first. */
function placements({ jobs }: ControllerJob): SbatchOptions[] {
  const placement = placementOf(jobs.length > 0 ? settingsOf(jobs[0].command).options : {});
  return [{ account: placement.account }, placement].map((choice) =>
    Object.fromEntries(Object.entries(choice).filter(([, value]) => value)),
  );
}

function optionsFor(job: ControllerJob, placement: SbatchOptions, site: Site): SbatchOptions {
  const own = at("--controller-sbatch", () => parseOptions(job.sbatch));
  const { ceilings, largestMemoryBytes } = rulesFor(site, placementOf({ ...placement, ...own }));
  if (ceilings.runningJobs.most < 2 || ceilings.queuedJobs.most < 2) {
    throw new InputError(
      "The site lets you have one job at a time, which the controller would take. Run without --detach, or give it another partition or QOS with --controller-sbatch.",
    );
  }
  const memoryBytes = Math.min(
    GIB + job.jobs.length * BYTES_PER_JOB,
    ceilings.memoryBytes.most,
    ceilings.memoryPerNodeBytes.most,
    largestMemoryBytes,
  );
  const usual = {
    ...placement,
    "job-name": "forestall-controller",
    ntasks: "1",
    mem: `${Math.floor(memoryBytes / MIB)}M`,
    time: String(Math.min(DAY, ceilings.limitSeconds.most) / MINUTE),
  };
  const options = overrule(usual, own);
  const limitSeconds = at("--controller-sbatch", () => parseLimit(textOf(options, "time") ?? "0"));
  const log = controllerLog(job.folder).replaceAll("%", "%%");
  return {
    ...options,
    signal: `B:USR1@${Math.min(RENEWAL_SECONDS, Math.ceil(limitSeconds / 4))}`,
    requeue: true,
    export: "ALL",
    output: log,
    error: log,
    "open-mode": "append",
    parsable: true,
  };
}

function writeScript({ folder, command, words }: ControllerJob): string {
  const [path, crashes] = ["controller.sh", "crashes"].map((name) => join(folder, name));
  const settings = [
    `_command=(${command.map(shellQuote).join(" ")})`,
    `_words=(${words.map(shellQuote).join(" ")})`,
    `_crashes=${shellQuote(crashes)}`,
  ];
  rmSync(crashes, { force: true });
  replaceFile(path, ["#!/bin/bash", ...settings, SCRIPT].join("\n"));
  return path;
}

/** Submits the controller once, and gives its job id. */
export async function submitController(
  job: ControllerJob,
  site: Site,
  callerEnv: Environment,
  say: (message: string) => void,
): Promise<string> {
  const env = { ...callerEnv, [CALLER_VARIABLES]: Object.keys(callerEnv).join(" ") };
  const script = writeScript(job);
  const choices = placements(job);
  let hasWaited = false;
  for (;;) {
    const args = [...optionWords(optionsFor(job, choices[0], site)), script];
    const answer = await callSlurm("sbatch", args, { env });
    const jobId = jobIdIn(answer);
    if (jobId !== undefined) return jobId;
    const [refusal, words] = [refusalIn(answer), complaintOf(answer)];
    if (refusal === "unanswered") {
      await sleep(site.messageSeconds * 1000);
      const found = await findController(job.folder, env);
      if (found !== undefined) return found;
      throw new SurroundingsError(`sbatch failed: ${words}. Run the same command again.`);
    }
    if (refusal === "too-many") {
      if (!hasWaited) say(`Slurm takes no more jobs for now (${words}). Waiting for room.`);
      hasWaited = true;
      await sleep(FULL_QUEUE_MS);
    } else if (choices.shift() && choices.length === 0) {
      throw new InputError(
        `Slurm refused the controller's job: ${words}. Give it other options with --controller-sbatch.`,
      );
    }
  }
}

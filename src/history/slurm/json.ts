import { expandNodes } from "../../backend/slurm/sacct/node-list.ts";
import { parseState, type SlurmState, stepSign } from "../../backend/slurm/sacct/states.ts";
import { parseExitCode } from "../../backend/slurm/sacct/values.ts";
import type { History } from "../../core/history.ts";
import { MIB, MINUTE } from "../../core/units.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import type { Reader } from "../reader.ts";
import { BAD_VALUE, RowError, type Tally } from "../reading.ts";
import { scanJson } from "../table/json.ts";
import { SlurmAttempts } from "./attempts.ts";

/** Slurm's marks for unset and infinite, where older versions print them as numbers. */
const UNSET = new Set([2 ** 32 - 2, 2 ** 32 - 1]);

function valueAt(root: unknown, ...path: string[]): unknown {
  let value = root;
  for (const key of path) value = (value as Record<string, unknown> | null | undefined)?.[key];
  return value;
}

/** Reads a plain number, or the `{set, infinite, number}` of 23.02 and later. */
function numberAt(root: unknown, ...path: string[]): number {
  let value = valueAt(root, ...path);
  if (typeof value === "object") {
    const isSet = valueAt(value, "set") !== false && valueAt(value, "infinite") !== true;
    value = isSet ? valueAt(value, "number") : undefined;
  }
  return typeof value === "number" && value >= 0 && value < 2 ** 53 && !UNSET.has(value)
    ? value
    : NaN;
}

function textAt(root: unknown, ...path: string[]): string {
  const value = valueAt(root, ...path);
  return typeof value === "string" ? value : "";
}

function listAt(root: unknown, ...path: string[]): unknown[] {
  const value = valueAt(root, ...path);
  return Array.isArray(value) ? value : [];
}

/** A state is a word or a list: the base state, then flags, of which a few overrule it. */
function stateOf(value: unknown): SlurmState {
  const words = [value].flat().filter((word) => typeof word === "string");
  return parseState(
    words.find((word) => /^(REQUEUED|RESIZING|REVOKED)$/.test(word)) ?? words[0] ?? "",
  );
}

function amountOf(resources: unknown[], type: string): number {
  return numberAt(
    resources.find((item) => textAt(item, "type") === type),
    "count",
  );
}

function gpusOf(resources: unknown[]): number {
  const gpus = resources.filter((item) => /^gpu(:|$)/.test(textAt(item, "name")));
  const total = gpus.filter((item) => textAt(item, "name") === "gpu");
  const sum = (total.length > 0 ? total : gpus).reduce<number>(
    (soFar, item) => soFar + numberAt(item, "count"),
    0,
  );
  return resources.length > 0 ? sum : NaN;
}

/** The id as the text of sacct has it: `12`, `12_7`, `12_[1-9]` or `12+0`. */
function idOf(job: unknown): string {
  const [array, task] = [numberAt(job, "array", "job_id"), numberAt(job, "array", "task_id")];
  if (array > 0 && task >= 0) return `${array}_${task}`;
  if (array > 0 && textAt(job, "array", "task"))
    return `${array}_[${textAt(job, "array", "task")}]`;
  const [leader, offset] = [numberAt(job, "het", "job_id"), numberAt(job, "het", "job_offset")];
  if (leader > 0 && offset >= 0) return `${leader}+${offset}`;
  const id = numberAt(job, "job_id");
  if (Number.isNaN(id)) throw new RowError(BAD_VALUE, "the job has no job_id");
  return String(id);
}

/** 22.05 prints 0 for every job, so a 0 is believed only of one that completed. */
function exitCodeOf(job: unknown, { outcome }: SlurmState): number {
  const ending = valueAt(job, "exit_code");
  const signal = numberAt(ending, "signal", "id") || numberAt(ending, "signal", "signal_id") || 0;
  const code = parseExitCode(`${numberAt(ending, "return_code") || 0}:${signal}`);
  return code || (outcome === "completed" ? 0 : NaN);
}

/** The output of `sacct --json`, from Slurm 21.08 on. */
export class SacctJsonReader implements Reader {
  readonly #tally: Tally;
  readonly #attempts: SlurmAttempts;

  constructor(options: ReadOptions, tally: Tally) {
    this.#tally = tally;
    this.#attempts = new SlurmAttempts(options, tally);
  }

  read(input: Input): Promise<void> {
    this.#attempts.beginFile();
    return scanJson(input, this.#tally, (job, line) => this.#add(job, input.name, line));
  }

  finish(): History {
    return this.#attempts.finish();
  }

  #add(job: unknown, file: string, line: number): void {
    const attempts = this.#attempts;
    const { table } = attempts;
    const [id, slurmState] = [idOf(job), stateOf(valueAt(job, "state", "current"))];
    const state = attempts.jobState(slurmState);
    if (attempts.isRevoked(state, file, line)) return;

    const [asked, given] = [listAt(job, "tres", "requested"), listAt(job, "tres", "allocated")];
    const size = (type: string): number => amountOf(asked, type) || amountOf(given, type) || NaN;
    const time = (...path: string[]): number => numberAt(job, "time", ...path) || NaN;
    const nodes = expandNodes(textAt(job, "nodes")).join(",");
    const elapsed = numberAt(job, "time", "elapsed");
    const hasRun = state.name !== "PENDING" && (elapsed > 0 || nodes !== "");
    const cpus = size("cpu") || numberAt(job, "required", "CPUs") || NaN;
    const row = table.addRow({
      job: id,
      cluster: textAt(job, "cluster"),
      user: textAt(job, "user"),
      account: textAt(job, "account"),
      name: textAt(job, "name"),
      queue: textAt(job, "partition"),
      nodes,
      submit: time("submission"),
      eligible: time("eligible"),
      start: hasRun ? time("start") : NaN,
      end: time("end"),
      elapsedSeconds: hasRun && time("end") - time("start") !== elapsed ? elapsed : NaN,
      limitSeconds: time("limit") * MINUTE,
      cpus,
      memoryBytes: size("mem") * MIB,
      gpus: gpusOf(asked) || gpusOf(given.length > 0 ? given : asked),
      nodeCount: size("node"),
      cpuSeconds:
        (time("total", "seconds") || 0) + (time("total", "microseconds") || 0) / 1e6 || NaN,
      exitCode: exitCodeOf(job, slurmState),
    });
    const qos = table.extraTexts("qos", "at-submission");
    qos.codes[row] = qos.labels.internText(textAt(job, "qos"));
    const givenCpus = amountOf(given, "cpu");
    if (givenCpus !== cpus)
      table.extraNumbers("allocated_cpus", "afterwards").values[row] = givenCpus;
    attempts.setState(row, state);
    for (const step of listAt(job, "steps")) {
      // Slurm files what a step took in, memory included, under "requested", and in bytes.
      const used = (measure: string): number =>
        amountOf(listAt(step, "tres", "requested", measure), "mem");
      attempts.addStep(
        row,
        stepSign(stateOf(valueAt(step, "state"))),
        used("total") || used("max"),
      );
    }
  }
}

import { basename, resolve } from "node:path";
import { type ArraySpec, parseArray } from "../backend/slurm/option-values.ts";
import {
  at,
  directiveWords,
  parseOptions,
  type SbatchOptions,
  textOf,
  without,
} from "../backend/slurm/options.ts";
import { MEMORY_OPTIONS, overrule, requestInOptions } from "../backend/slurm/script-request.ts";
import {
  ARGUMENT_VARIABLE,
  checkOptions,
  INDEX_VARIABLE,
  type JobSettings,
  type Script,
  shapeVariables,
} from "../backend/slurm/settings.ts";
import { InputError } from "../core/errors.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { keyMaker } from "./job-keys.ts";
import { checkJobCount, textFault } from "./limits.ts";
import { currentUser } from "./origin.ts";

/** What would follow `sbatch` on a command line, besides the script's name. */
export interface Invocation {
  /** From `SBATCH_*` variables. These overrule the script's own, and `options` overrule both. */
  readonly inherited?: readonly string[];
  readonly options?: readonly string[];
  readonly args?: readonly string[];
}

/** A script that shares out its work by these does other work when the array changes. */
const ARRAY_SHAPE = /SLURM_ARRAY_TASK_(COUNT|MIN|MAX|STEP)/;

const REQUEUES_ITSELF = /\bscontrol +requeue/;

/** Reads a script as sbatch would: one job, or one for each task of its array. */
export function readSbatch(path: string, text: string, invocation: Invocation = {}): JobSpec[] {
  const lines = text.split(/^[^\n]*\r\n/.test(text) ? "\r\n" : "\n");
  if (!lines[0].startsWith("#!")) {
    throw new InputError(
      `${path}:1: a Slurm script names its interpreter. Start with #!/bin/bash.`,
    );
  }
  const withNul = lines.findIndex((line) => line.includes("\0"));
  if (withNul >= 0) throw new InputError(`${path}:${withNul + 1}: this ${textFault("\0")}`);
  const firstCommand = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  if (firstCommand < 0) throw new InputError(`${path}: this script has no commands. Add one.`);
  const header = lines.slice(1, firstCommand);
  const overruling = at("--sbatch", () => checked(parseOptions(invocation.options ?? [])));
  const inherited = at("SBATCH_* variables", () =>
    checked(parseOptions(invocation.inherited ?? [])),
  );
  const run = [lines[0], ...lines.slice(firstCommand)].join("\n");
  const implied: SbatchOptions = REQUEUES_ITSELF.test(run) ? { requeue: true } : {};
  const options = [implied, readDirectives(path, header), inherited, overruling].reduce(overrule);
  const array = arrayIn(options);
  const script: Script = {
    header: header.map((line) => `${line}\n`).join(""),
    array: shape(array),
  };
  const { request, memoryUnit } = requestInOptions(options);
  const slurm: JobSettings = { options: without(options, ["array"]), script, memoryUnit };
  const name = textOf(options, "job-name") || basename(path);
  const env = Object.fromEntries(
    (invocation.args ?? []).map((argument, index) => [ARGUMENT_VARIABLE + (index + 1), argument]),
  );
  if (array && ARRAY_SHAPE.test(run)) Object.assign(env, shapeVariables(script));

  const common = { place: path, request: { ...request, name, user: currentUser() } };
  const jobWith = (key: string, variables: Record<string, string>): JobSpec => {
    const command = { run, folder: resolve(), env: variables, slurm };
    return { ...common, key, command, gates: [], after: [] };
  };
  const keyOf = keyMaker(name, ["task"]);
  const jobs = array?.indexes.map((index) =>
    jobWith(keyOf([String(index)]), { ...env, [INDEX_VARIABLE]: String(index) }),
  );
  return jobs ?? [jobWith(name, env)];
}

function readDirectives(path: string, header: readonly string[]): SbatchOptions {
  let options: SbatchOptions = {};
  for (const [index, line] of header.entries()) {
    if (!line.startsWith("#SBATCH")) continue;
    const found = at(`${path}:${index + 2}`, () => {
      const words = directiveWords(line.slice("#SBATCH".length));
      if (/^(hetjob|packjob)$/i.test(words[0] ?? "")) {
        throw new InputError("a heterogeneous job cannot be resized. Submit it with sbatch.");
      }
      return checked(parseOptions(words));
    });
    options = { ...options, ...found };
  }
  if (MEMORY_OPTIONS.filter((name) => name in options).length > 1) {
    throw new InputError(`${path}: --mem, --mem-per-cpu and --mem-per-gpu clash. Keep one.`);
  }
  const foreign = header.findIndex((line) => /^#(PBS|BSUB)\s/.test(line));
  if (foreign >= 0 && !options["ignore-pbs"]) {
    throw new InputError(
      `${path}:${foreign + 2}: sbatch reads #PBS and #BSUB lines, and Forestall does not. ` +
        `Write them as #SBATCH lines, or add "#SBATCH --ignore-pbs".`,
    );
  }
  return options;
}

/** Reads each value while its line is still known. */
function checked(options: SbatchOptions): SbatchOptions {
  requestInOptions(options);
  arrayIn(options);
  return checkOptions(options, true);
}

function arrayIn(options: SbatchOptions): ArraySpec | undefined {
  const text = textOf(options, "array");
  return text === undefined ? text : parseArray(text, (count) => checkJobCount(count, "--array"));
}

function shape(array: ArraySpec | undefined): Script["array"] {
  if (!array) return undefined;
  const { indexes, throttle } = array;
  const gap = indexes.length > 1 ? indexes[1] - indexes[0] : 1;
  const step = indexes.every((index, position) => index === indexes[0] + position * gap) ? gap : 1;
  return {
    count: indexes.length,
    min: indexes[0],
    max: indexes[indexes.length - 1],
    step,
    throttle,
  };
}

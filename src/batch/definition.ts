import { constants } from "node:os";
import { z } from "zod";
import { InputError } from "../core/errors.ts";
import type { Command } from "../core/job-spec.ts";
import { TIERS } from "../core/outcome.ts";
import {
  anyText,
  duration,
  field,
  flag,
  listOf,
  oneOf,
  readDuration,
  readSize,
  size,
  someText,
  variables,
  wholeNumber,
} from "./fields.ts";

const DEFAULT_WARNING_SECONDS = 60;
const MAX_CPUS = 10_000_000;

function readCpus(text: string): number {
  const cpus = /^[\d.]+$/.test(text) ? Number(text) : NaN;
  if (cpus >= 0.001 && cpus <= MAX_CPUS) return cpus;
  throw new InputError(`"${text}" is not a number of CPUs. Write it as 4 or 0.5.`);
}

function readWarning(text: string): NonNullable<Command["warning"]> {
  const [name, before, ...rest] = text.split("@");
  const signal = `SIG${name.trim().toUpperCase().replace(/^SIG/, "")}`;
  if (!(signal in constants.signals) || /KILL|STOP/.test(signal) || rest.length > 0) {
    throw new InputError(`"${text}" is not a signal to catch. Write it as USR1 or USR1@2m.`);
  }
  const beforeSeconds = before === undefined ? DEFAULT_WARNING_SECONDS : readDuration(before);
  return { signal, beforeSeconds };
}

const labels = z.record(z.string(), anyText);

const kubernetes = z.strictObject({
  volumes: listOf(someText).describe("Such as data-claim:/data, or /on/node:/data:ro."),
  labels: labels.describe("Labels for the Job and its pod."),
  nodeSelector: labels.describe("Labels that the pod's node must have."),
  podTemplate: someText.describe("A YAML file with the pod that each attempt starts from."),
  workingDir: someText.describe("The folder in the image that the command runs in."),
});

const settings = z
  .strictObject({
    cpus: field(readCpus).describe("CPUs to set aside. The default is 1."),
    memory: field((text) => (text.toLowerCase() === "auto" ? "auto" : readSize(text)), {
      type: "string",
    }).describe("The memory limit, such as 4G, or auto to have it learned."),
    time: duration.describe("The time limit, such as 30m or 1h30m."),
    maxMemory: size.describe("How far memory may grow. The default is 8 times the request."),
    maxTime: duration.describe("How far time may grow. The default is 4 times the request."),
    gpus: wholeNumber(0, 1_000_000).describe("GPUs of its own."),
    nodes: wholeNumber(1, 1_000_000).describe("The number of nodes that it spans."),
    priority: oneOf(TIERS).describe("The default is medium."),
    queue: someText.describe("The partition or queue to run in."),
    account: someText.describe("The account to charge."),
    retries: wholeNumber(0, 1000).describe("How often to retry the program's own error."),
    rerun: oneOf(["auto", "never"]).describe("With never, it starts at most once."),
    idempotent: flag.describe("Whether two copies may run at once."),
    checkpoint: flag.describe("Whether a rerun continues from saved work."),
    signal: field(readWarning).describe("A warning before the time limit: USR1, or USR1@2m."),
    env: variables.describe("Environment variables, exactly as typed."),
    shell: someText.describe("The program that is given the command after -c."),
    image: someText.describe("The container image, on Kubernetes."),
    slurm: z.unknown().describe("Options for sbatch."),
    kubernetes: kubernetes.partial().describe("Settings for Kubernetes."),
  })
  .partial();

export const entrySchema = settings.extend({
  name: someText.optional().describe("What the job, or the sweep, is called."),
  run: someText.describe("The command."),
  each: z
    .unknown()
    .meta({ type: ["object", "array", "string"] })
    .optional()
    .describe("One job for each combination: lists, ranges, globs or a sample sheet."),
  after: listOf(someText).optional().describe("The jobs that must complete first."),
  outputs: listOf(someText).optional().describe("Paths to move aside before a rerun."),
});

export const fileSchema = z.strictObject({
  $schema: z.string().optional(),
  defaults: settings.nullish().describe("Settings for each job that does not give its own."),
  jobs: z.array(z.unknown()).min(1, "is empty. Add a job to it."),
});

export type Settings = z.output<typeof settings>;
export type Entry = z.output<typeof entrySchema>;

/**
 * The JSON Schema of a jobs file, for editors.
 * @public The build writes it out.
 */
export function jobsFileJsonSchema(): object {
  const whole = fileSchema
    .extend({ jobs: z.array(z.union([entrySchema, z.string()])).min(1) })
    .meta({ title: "Forestall jobs file", patternProperties: { "^x-": {} } });
  return z.toJSONSchema(whole, { io: "input", target: "draft-7" });
}

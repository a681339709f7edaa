import { InputError } from "../core/errors.ts";
import type { Command } from "../core/job-spec.ts";
import { type JobRequest, jobRequest, Trait } from "../core/jobs.ts";
import { TIER_CODES } from "../core/outcome.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import type { Entry, Settings } from "./definition.ts";

/** Where a job's setting was written: in its entry, or under `defaults`. */
export type PlaceOfSetting = (key: keyof Settings) => string;

export function requestOf(
  entry: Entry,
  defaults: Settings,
  identity: Pick<JobRequest, "user" | "name">,
): JobRequest {
  const given = { ...defaults, ...entry };
  // `auto` starts from the default size, where there is one.
  const memoryBytes = given.memory === "auto" ? defaults.memory : given.memory;
  return jobRequest({
    user: identity.user,
    name: identity.name,
    account: given.account ?? "",
    queue: given.queue ?? "",
    tier: TIER_CODES[given.priority ?? "medium"],
    cpus: given.cpus ?? 1,
    memoryBytes: typeof memoryBytes === "number" ? memoryBytes : 0,
    gpus: given.gpus ?? 0,
    nodeCount: given.nodes ?? 0,
    limitSeconds: given.time ?? 0,
    maxMemoryBytes: given.maxMemory ?? 0,
    maxLimitSeconds: given.maxTime ?? 0,
    retries: given.rerun === "never" ? (entry.retries ?? 0) : (given.retries ?? 0),
    traits:
      (given.idempotent ? Trait.idempotent : 0) |
      (given.checkpoint ? Trait.checkpoint : 0) |
      (given.memory === "auto" ? Trait.autoMemory : 0) |
      (given.rerun === "never" ? Trait.neverRerun : 0),
  });
}

/** Refuses settings that contradict each other. */
export function checkRequest(request: JobRequest, placeOf: PlaceOfSetting): void {
  const { memoryBytes, maxMemoryBytes, limitSeconds, maxLimitSeconds } = request;
  if (maxMemoryBytes > 0 && maxMemoryBytes < memoryBytes) {
    throw new InputError(
      `${placeOf("maxMemory")}: maxMemory is below the ${formatSize(memoryBytes)} ` +
        `that ${request.name} asks for. Raise it, or lower memory.`,
    );
  }
  if (maxLimitSeconds > 0 && maxLimitSeconds < limitSeconds) {
    throw new InputError(
      `${placeOf("maxTime")}: maxTime is below the ${formatDuration(limitSeconds)} ` +
        `that ${request.name} asks for. Raise it, or lower time.`,
    );
  }
  if (request.traits & Trait.neverRerun && request.retries > 0) {
    throw new InputError(`${placeOf("retries")}: retries contradicts "rerun: never". Remove one.`);
  }
}

/** An entry's command, before its `each` values and outputs are filled in. */
export function commandOf(entry: Entry, defaults: Settings, folder: string): Command {
  const command: { -readonly [Key in keyof Command]: Command[Key] } = {
    run: entry.run,
    folder,
    env: { ...defaults.env, ...entry.env },
  };
  const { shell = defaults.shell, image = defaults.image, signal = defaults.signal } = entry;
  const slurm = entry.slurm ?? defaults.slurm;
  if (shell) command.shell = shell;
  if (image) command.image = image;
  if (signal) command.warning = signal;
  if (slurm) command.slurm = slurm;
  if (entry.kubernetes || defaults.kubernetes) {
    command.kubernetes = { ...defaults.kubernetes, ...entry.kubernetes };
  }
  return command;
}

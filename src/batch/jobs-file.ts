import { InputError } from "../core/errors.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { CommandKeys, programName } from "./command-names.ts";
import { type Entry, entrySchema, fileSchema, type Settings } from "./definition.ts";
import { type DraftJob, linkDependencies } from "./dependencies.ts";
import { expandEach } from "./each.ts";
import { keyMaker } from "./job-keys.ts";
import { checkJobCount } from "./limits.ts";
import { currentUser, type Origin } from "./origin.ts";
import { OutputOwners } from "./outputs.ts";
import type { ValueTable } from "./sample-sheet.ts";
import { checkRequest, commandOf, requestOf } from "./settings.ts";
import { readYamlFile, type YamlFile } from "./yaml-file.ts";

const ONE_JOB: ValueTable = { names: [], rows: [[]] };
const NO_NAMES: readonly string[] = [];

export async function readJobsFile(text: string, origin: Origin): Promise<JobSpec[]> {
  const file = readYamlFile(origin.name, text);
  const { defaults, jobs: items } = file.check(fileSchema, withoutAnchors(file), []);
  const jobs = new JobList(file, origin, defaults ?? {});

  for (const [index, item] of items.entries()) {
    const path = ["jobs", index];
    const entry = file.check(entrySchema, typeof item === "string" ? { run: item } : item, path);
    const placeOf = (...steps: PropertyKey[]): string => file.placeOf([...path, "each", ...steps]);
    const values =
      entry.each === undefined
        ? ONE_JOB
        : await expandEach(entry.each, { folder: origin.folder, placeOf });
    jobs.add(entry, index, values);
  }
  return jobs.linked();
}

/** Keys that start with `x-` are the user's own, to hold YAML anchors. */
function withoutAnchors({ value, placeOf }: YamlFile): object {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new InputError(
      `${placeOf([])}: a jobs file needs "jobs:", with a list of jobs below it.`,
    );
  }
  return Object.fromEntries(Object.entries(value).filter(([key]) => !key.startsWith("x-")));
}

/** The jobs of the entries read so far. */
class JobList {
  private readonly jobs: DraftJob[] = [];
  private readonly entryOfKey = new Map<string, number>();
  private readonly commandKeys = new CommandKeys();
  private readonly user = currentUser();
  private readonly outputs: OutputOwners;
  private readonly file: YamlFile;
  private readonly folder: string;
  private readonly defaults: Settings;

  constructor(file: YamlFile, origin: Origin, defaults: Settings) {
    this.file = file;
    this.folder = origin.folder;
    this.defaults = defaults;
    this.outputs = new OutputOwners(origin.folder);
  }

  add(entry: Entry, index: number, { names, rows }: ValueTable): void {
    const { file, defaults } = this;
    const place = file.placeOf(["jobs", index]);
    checkJobCount(this.jobs.length + rows.length, place);
    const name = entry.name ?? programName(entry.run);
    const request = requestOf(entry, defaults, { user: this.user, name });
    checkRequest(request, (key) =>
      file.placeOf(key in entry ? ["jobs", index, key] : ["defaults", key]),
    );
    const shared = commandOf(entry, defaults, this.folder);
    const keyOf = keyMaker(entry.name ?? this.commandKeys.next(entry.run), names);
    const gates = entry.name === undefined ? NO_NAMES : [entry.name];
    const placeOfOutputs = (): string => file.placeOf(["jobs", index, "outputs"]);

    for (const row of rows) {
      const key = keyOf(row);
      this.register(key, index, place);
      const env = { ...shared.env };
      for (let column = 0; column < names.length; column++) env[names[column]] = row[column];
      const outputs = entry.outputs && this.outputs.claim(entry.outputs, key, env, placeOfOutputs);
      const command = outputs ? { ...shared, env, outputs } : { ...shared, env };
      this.jobs.push({ key, place, command, request, gates, after: entry.after ?? NO_NAMES });
    }
  }

  linked(): JobSpec[] {
    linkDependencies(this.jobs, (job) =>
      this.file.placeOf(["jobs", this.entryOfKey.get(job.key) ?? 0, "after"]),
    );
    return this.jobs;
  }

  private register(key: string, index: number, place: string): void {
    const earlier = this.entryOfKey.get(key);
    if (earlier === index) {
      throw new InputError(`${place}: each gives ${key} twice. Remove the repeated values.`);
    }
    if (earlier !== undefined) {
      const other = this.file.placeOf(["jobs", earlier]);
      throw new InputError(`${place}: there is already a job "${key}", at ${other}. Rename one.`);
    }
    this.entryOfKey.set(key, index);
  }
}

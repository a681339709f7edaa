import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Launch } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { Ended } from "../../core/events.ts";
import { taskFile } from "./task-file.ts";

/** One call of sbatch. It is on disk before the call, so that a lost answer can be made good. */
export interface Submission {
  readonly name: string;
  readonly at: number;
  /** The attempts' tokens, by their index in the array. */
  readonly tokens: Readonly<Record<number, string>>;
  readonly isArray: boolean;
  /** Nodes that its attempts were to keep off, besides those that the whole batch avoids. */
  readonly shunned: readonly string[];
  /** The nodes that Slurm was last told to keep it off, besides those that the user excludes. */
  excluded: readonly string[];
  /** Whether it can run on none but the nodes that would be excluded. */
  isPinned?: boolean;
  /** Its share of its script's `%N`, or 0. */
  throttle: number;
  jobId?: string;
}

/** What the later chunks and retries of one command must know of the earlier. */
export interface Lineage {
  /** The id of its first array, which its tasks all take for theirs. */
  arrayId?: string;
  /** Whether its `--dependency`, `--begin` and `--hold` have been met. */
  hasStarted?: boolean;
}

/** Why the controller took a token itself, so that its attempt can never start. */
export type Revocation = Pick<Ended, "outcome" | "signs" | "detail">;

/** What wrapper.sh has written under an attempt's token. */
export interface Claim {
  readonly start?: { readonly at: number; readonly jobId: string; readonly nodes: string };
  readonly exit?: { readonly at: number; readonly status: number };
  readonly revocation?: Revocation;
  readonly wasWarned: boolean;
  readonly wasTerminated: boolean;
  readonly wasRequeued: boolean;
  /** Grows every few seconds while the wrapper lives. */
  readonly length: number;
}

/** bash writes the time with the decimal mark of the job's locale. */
const timeOf = (text: string): number => Number(text.replace(",", "."));

function parseClaim(text: string): Claim {
  const start = /^started (\d+) (\S*) (\S+)\n/m.exec(text);
  const exit = /^exited (\d+) (\S+)\n/m.exec(text);
  const revoked = /^revoked (.+)\n/.exec(text);
  return {
    start: start ? { jobId: start[1], nodes: start[2], at: timeOf(start[3]) } : undefined,
    exit: exit ? { status: Number(exit[1]), at: timeOf(exit[2]) } : undefined,
    revocation: revoked ? JSON.parse(revoked[1]) : undefined,
    wasWarned: /^warned$/m.test(text),
    wasTerminated: /^terminated$/m.test(text),
    wasRequeued: /^requeued$/m.test(text),
    length: text.length,
  };
}

function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException).code === code;
}

/** A reader on another host sees the old text or the new, never a part. */
export function replaceFile(path: string, text: string | Buffer): void {
  fs.writeFileSync(`${path}.new`, text);
  fs.renameSync(`${path}.new`, path);
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** The batch's folder, which the controller and the compute nodes share. */
export class Records {
  readonly folder: string;
  readonly submissionsFolder: string;
  readonly #snapshots = new Map<string, string>();
  readonly #lineages = new Map<string, Lineage>();

  constructor(folder: string) {
    for (const part of ["submissions", "tasks", "claims", "scripts", "lineages"]) {
      fs.mkdirSync(join(folder, part), { recursive: true, mode: 0o700 });
    }
    // Another host may reach the folder by other links, and jobs are known by this path.
    this.folder = fs.realpathSync(folder);
    this.submissionsFolder = join(this.folder, "submissions");
    if (/[\\\n]/.test(this.folder)) {
      throw new InputError(
        `Slurm cannot write logs under a name with a backslash or a line break, as in ${this.folder}. Choose another --state.`,
      );
    }
  }

  lineage(family: string): Lineage {
    let lineage = this.#lineages.get(family);
    if (lineage === undefined) {
      const path = join(this.folder, "lineages", family);
      lineage = fs.existsSync(path) ? (JSON.parse(fs.readFileSync(path, "utf8")) as Lineage) : {};
      this.#lineages.set(family, lineage);
    }
    return lineage;
  }

  /** What is already known of it stands. */
  extendLineage(family: string, news: Lineage): void {
    const known = this.lineage(family);
    if (Object.keys(news).every((key) => key in known)) return;
    this.#lineages.set(family, { ...news, ...known });
    replaceFile(join(this.folder, "lineages", family), JSON.stringify(this.lineage(family)));
  }

  /** Oldest first. */
  submissions(): Submission[] {
    return fs
      .readdirSync(this.submissionsFolder)
      .filter((file) => file.endsWith(".json"))
      .map((file) => fs.readFileSync(join(this.submissionsFolder, file), "utf8"))
      .map((text): Submission => JSON.parse(text))
      .sort((one, other) => one.at - other.at);
  }

  saveSubmission(submission: Submission): void {
    const path = join(this.submissionsFolder, `${submission.name}.json`);
    replaceFile(path, JSON.stringify(submission));
  }

  scriptPath({ name }: Pick<Submission, "name">): string {
    return join(this.submissionsFolder, `${name}.sh`);
  }

  async removeSubmission({ name }: Submission): Promise<void> {
    for (const file of [`${name}.json`, `${name}.sh`]) {
      await rm(join(this.submissionsFolder, file), { force: true });
    }
  }

  /** With `.log` added, it is the link through which Slurm writes to the attempt's log. */
  taskPath({ name }: Pick<Submission, "name">, index: number | string): string {
    return join(this.folder, "tasks", `${name}.${index}`);
  }

  async addTask(submission: Submission, index: number, launch: Launch): Promise<void> {
    const path = this.taskPath(submission, index);
    await Promise.all([
      writeFile(path, this.#taskText(launch)),
      symlink(launch.logPath, `${path}.log`),
    ]);
  }

  reviseTask(submission: Submission, index: number, launch: Launch): void {
    replaceFile(this.taskPath(submission, index), this.#taskText(launch));
  }

  /** Whatever Slurm still holds of this task will leave at once. */
  async removeTask(submission: Submission, index: number): Promise<void> {
    const path = this.taskPath(submission, index);
    await Promise.all([path, `${path}.log`].map((file) => rm(file, { force: true })));
  }

  /** Tokens that are claimed, and the same with `.done` or `.failed` once the command has ended. */
  claimNames(): Set<string> {
    return new Set(fs.readdirSync(join(this.folder, "claims")));
  }

  claim(token: string): Claim | undefined {
    try {
      return parseClaim(fs.readFileSync(this.#claimPath(token), "utf8"));
    } catch (error) {
      if (hasCode(error, "ENOENT")) return undefined;
      throw error;
    }
  }

  /** Takes the token if it is free. Unlike a read, this cannot be misled by a cache of NFS. */
  revoke(token: string, why?: Revocation): Claim {
    try {
      const text = `revoked ${why ? JSON.stringify(why) : ""}\n`;
      fs.writeFileSync(this.#claimPath(token), text, { flag: "wx" });
    } catch (error) {
      if (!hasCode(error, "EEXIST")) throw error;
    }
    return parseClaim(fs.readFileSync(this.#claimPath(token), "utf8"));
  }

  noteRequeue(token: string): void {
    fs.appendFileSync(this.#claimPath(token), "requeued\n");
  }

  async removeClaim(token: string): Promise<void> {
    const path = this.#claimPath(token);
    await Promise.all(["", ".done", ".failed"].map((end) => rm(path + end, { force: true })));
  }

  #claimPath(token: string): string {
    return join(this.folder, "claims", token);
  }

  #taskText(launch: Launch): string {
    return taskFile(launch, (text) => this.#snapshots.get(text) ?? this.#saveSnapshot(text));
  }

  #saveSnapshot(text: string): string {
    const path = join(this.folder, "scripts", digestOf(text));
    // A running shell reads its script as it goes, so one that is there is left alone.
    if (!fs.existsSync(path)) {
      replaceFile(path, text);
      fs.chmodSync(path, 0o700);
    }
    this.#snapshots.set(text, path);
    return path;
  }
}

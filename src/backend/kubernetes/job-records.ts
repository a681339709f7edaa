import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SurroundingsError } from "../../core/errors.ts";
import type { Place } from "./connection.ts";

const VERSION = 1;
const SUFFIX = ".job";

/** A Job, written down before it is sent, so that no attempt is ever in two. */
export interface JobRecord {
  readonly name: string;
  readonly place: Place;
  /** The attempts that it runs, by index. One that has been withdrawn leaves an empty token. */
  readonly tokens: readonly string[];
  /** The nodes that its pods keep off. */
  readonly avoided?: readonly string[];
  /** Attempts whose waiting pods we may have deleted, which is then no person's cancel. */
  readonly withdrawing?: readonly string[];
}

export class JobRecords {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  all(): JobRecord[] {
    const files = readdirSync(this.#folder).filter((file) => file.endsWith(SUFFIX));
    return files.map((file) => {
      const { version, ...record } = JSON.parse(readFileSync(join(this.#folder, file), "utf8"));
      if (version === VERSION) return record;
      throw new SurroundingsError(`Another version of Forestall wrote ${this.#folder}. Use that.`);
    });
  }

  write(record: JobRecord): void {
    const draft = join(this.#folder, "draft");
    writeFileSync(draft, JSON.stringify({ version: VERSION, ...record }), { flush: true });
    renameSync(draft, this.#path(record.name));
  }

  /** From now on, a Job that is missing was deleted, and must not be made again. */
  markMade(name: string): void {
    writeFileSync(`${this.#path(name)}.made`, "");
  }

  isMade(name: string): boolean {
    return existsSync(`${this.#path(name)}.made`);
  }

  /** Where it is noted how much of an attempt's log has been saved. */
  cursorPath(token: string): string {
    return join(this.#folder, `${token}.cursor`);
  }

  remove({ name, tokens }: JobRecord): void {
    const cursors = tokens.map((token) => this.cursorPath(token));
    for (const path of [...cursors, this.#path(name), `${this.#path(name)}.made`]) {
      rmSync(path, { force: true });
    }
  }

  #path(name: string): string {
    return join(this.#folder, name + SUFFIX);
  }
}

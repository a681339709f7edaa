import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError, SurroundingsError } from "../core/errors.ts";
import { FORMAT_VERSION, JOURNAL_FILE, SCHEMA } from "./format.ts";
import { type Database, openDatabase, type Statement, type Value } from "./sqlite.ts";

const BUSY_MS = 60_000;
const SQLITE = { inputOutput: 10, corrupt: 11, full: 13, notADatabase: 26 };

export function isStateFolder(path: string): boolean {
  return existsSync(join(path, JOURNAL_FILE));
}

/** The database of a state folder, with its faults put in a user's words. */
export class Store {
  readonly folder: string;
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  static open(folder: string): Store {
    if (isStateFolder(folder)) return new Store(folder);
    throw new InputError(
      `${folder} holds no batch. Start one with \`forestall run\`, or name its folder with --state.`,
    );
  }

  static create(folder: string): Store {
    if (!isStateFolder(folder)) {
      const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
      if (isNew) writeFileSync(join(folder, ".gitignore"), "*\n");
      chmodSync(folder, 0o700);
      writeFileSync(join(folder, JOURNAL_FILE), "", { flag: "a", mode: 0o600 });
    }
    return new Store(folder);
  }

  private constructor(folder: string) {
    this.folder = resolve(folder);
    this.#database = this.#guard(() => openDatabase(join(folder, JOURNAL_FILE)));
    // A rollback journal, because write-ahead logging is unsafe on NFS, where home folders often are.
    this.#exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA journal_mode = PERSIST;
      PRAGMA journal_size_limit = 1048576; PRAGMA synchronous = FULL`);
    if (this.#version() === 0) this.transaction(() => this.#version() === 0 && this.#exec(SCHEMA));
    if (this.#version() > FORMAT_VERSION) {
      throw new InputError(
        `${folder} was written by a later Forestall (format ${this.#version()}). Upgrade to open it.`,
      );
    }
  }

  run(sql: string, ...values: Value[]): ReturnType<Statement["run"]> {
    return this.#guard(() => this.#prepared(sql).run(...values));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#guard(() => this.#prepared(sql).all(...values) as Row[]);
  }

  /** All of `work` reaches the disk, or none of it. */
  transaction<Result>(work: () => Result): Result {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      try {
        this.#database.exec("ROLLBACK");
      } catch {
        // After a full disk or a failed write, SQLite has rolled back by itself.
      }
      throw error;
    }
  }

  /** SQLite does not check the bytes within a value, so damage there shows only on decoding. */
  decoded<Result>(decode: () => Result): Result {
    try {
      return decode();
    } catch (error) {
      throw this.#damaged((error as Error).message);
    }
  }

  close(): void {
    this.#database.close();
  }

  #version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  #exec(sql: string): void {
    this.#guard(() => this.#database.exec(sql));
  }

  #prepared(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (statement === undefined) {
      statement = this.#database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  #damaged(cause: string): InputError {
    const path = join(this.folder, JOURNAL_FILE);
    return new InputError(`${path} is damaged (${cause}). Restore it, or use another --state.`);
  }

  #guard<Result>(call: () => Result): Result {
    try {
      return call();
    } catch (error) {
      const { errcode, message } = error as Error & { errcode?: number };
      if (errcode === undefined) throw error;
      const path = join(this.folder, JOURNAL_FILE);
      switch (errcode & 0xff) {
        case SQLITE.full:
        case SQLITE.inputOutput:
          throw new SurroundingsError(
            `Cannot write ${path}: the disk is full, over quota or failing (${message}). ` +
              "Nothing recorded is lost. Free some space, then run the same command to go on.",
          );
        case SQLITE.corrupt:
        case SQLITE.notADatabase:
          throw this.#damaged(message);
        default:
          throw new SurroundingsError(`Cannot use ${path}: ${message}.`);
      }
    }
  }
}

import { createRequire } from "node:module";
import { SurroundingsError } from "../core/errors.ts";

export type Value = string | number | Uint8Array | null;

/** The part of `node:sqlite` that the journal uses. */
export interface Statement {
  run(...values: Value[]): { changes: number | bigint; lastInsertRowid: number | bigint };
  get(...values: Value[]): unknown;
  all(...values: Value[]): unknown[];
}

export interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Sqlite {
  DatabaseSync: new (path: string) => Database;
}

/** Node's own SQLite, or on Node 20, the package with the same API. */
export function openDatabase(path: string): Database {
  // Node 22 warns that its SQLite is experimental, which is nothing that a user can act on.
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  const builtIn = process.getBuiltinModule("node:sqlite") as Sqlite | undefined;
  process.emitWarning = emitWarning;
  return new (builtIn ?? packagedSqlite()).DatabaseSync(path);
}

function packagedSqlite(): Sqlite {
  try {
    return createRequire(import.meta.url)("@photostructure/sqlite");
  } catch (cause) {
    throw new SurroundingsError(
      `Node ${process.versions.node} has no SQLite, and the package that supplies it does not load ` +
        "here: it needs glibc 2.29. Use Node 22.13 or later.",
      { cause },
    );
  }
}

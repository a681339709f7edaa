import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { DuckDBInstance } from "@duckdb/node-api";
import type { Chunks } from "./chunks.ts";
import { readChunks } from "./chunks.ts";

const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  memory_limit: "1GB",
};

const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** Runs a statement from one file to another. DuckDB sees only our own names, never the user's. */
async function* convert(source: Chunks, statement: (from: string, to: string) => string): Chunks {
  const folder = await mkdtemp(join(tmpdir(), "forestall-"));
  try {
    const [from, to] = [join(folder, "from"), join(folder, "to")];
    await pipeline(source, createWriteStream(from));
    const database = await DuckDBInstance.create(":memory:", {
      ...SETTINGS,
      temp_directory: join(folder, "spill"),
    });
    const connection = await database.connect();
    try {
      await connection.run(statement(sqlText(from), sqlText(to)));
    } finally {
      connection.closeSync();
      database.closeSync();
    }
    yield* readChunks(to);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A Parquet file as CSV, so that one reader serves a format however it is stored. */
export function parquetAsCsv(parquet: Chunks): Chunks {
  return convert(
    parquet,
    (from, to) => `COPY (FROM read_parquet(${from})) TO ${to} (FORMAT csv, FORCE_QUOTE *)`,
  );
}

/** CSV with a header as Parquet, given each column's name and SQL type. */
export function csvAsParquet(csv: Chunks, types: readonly (readonly [string, string])[]): Chunks {
  const columns = types.map(([name, type]) => `${sqlText(name)}: ${sqlText(type)}`).join(", ");
  const dialect = `header = true, auto_detect = false, delim = ',', quote = '"', escape = '"'`;
  return convert(
    csv,
    (from, to) =>
      `COPY (FROM read_csv(${from}, ${dialect}, max_line_size = 16000000, columns = {${columns}}))
       TO ${to} (FORMAT parquet, COMPRESSION zstd)`,
  );
}

/** Node 20 has no zstd of its own, so DuckDB copies the text out as a table of whole lines. */
export function unzstd(packed: Chunks): Chunks {
  const lines = `columns = {line: 'VARCHAR'}, delim = e'\\x01\\x02', quote = '', escape = ''`;
  return convert(
    packed,
    (from, to) =>
      `COPY (FROM read_csv(${from}, ${lines}, header = false, auto_detect = false,
         strict_mode = false, compression = 'zstd', max_line_size = 16000000))
       TO ${to} (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')`,
  );
}

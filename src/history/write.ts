import { stat } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { InputError } from "../core/errors.ts";
import type { History, RecordedCapacity, TextColumn } from "../core/history.ts";
import { OUTCOMES, TIERS } from "../core/outcome.ts";
import { hasAnyValue } from "./builder.ts";
import {
  CAPACITY_COLUMNS,
  extraColumnName,
  FORMULA_START,
  ID_REUSE_COLUMN,
  isAlwaysWritten,
  TABLE_COLUMNS,
  type TableColumn,
} from "./columns.ts";
import type { Chunks } from "./input/chunks.ts";
import { ByteLabels } from "./labels.ts";
import { writeWholeFile } from "./whole-file.ts";

interface Written {
  name: string;
  sqlType: string;
  cell(row: number): string;
}

const ROWS_PER_CHUNK = 4096;
const MOST_CACHED_LABELS = 1 << 20;

function csvCell(text: string, guardsFormulas: boolean): string {
  const guarded = guardsFormulas && FORMULA_START.test(text) ? `'${text}` : text;
  // A spreadsheet may split at a semicolon or a tab too, and start a formula after it.
  return /[",;\t\r\n]|^ | $/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function writtenText(name: string, { codes, labels }: TextColumn, guards: boolean): Written {
  const cache: string[] = new Array(Math.min(labels.size, MOST_CACHED_LABELS));
  const cell = (row: number): string => {
    const code = codes[row];
    const text = cache[code] ?? csvCell(labels.label(code), guards);
    if (code < cache.length) cache[code] = text;
    return text;
  };
  return { name, sqlType: "VARCHAR", cell };
}

function writtenNumbers(name: string, values: Float64Array): Written {
  const isWhole = values.every((value) => Number.isSafeInteger(value) || Number.isNaN(value));
  const cell = (row: number): string => (Number.isFinite(values[row]) ? String(values[row]) : "");
  return { name, sqlType: isWhole ? "BIGINT" : "DOUBLE", cell };
}

function written(name: string, values: Float64Array | TextColumn, guards: boolean): Written {
  return values instanceof Float64Array
    ? writtenNumbers(name, values)
    : writtenText(name, values, guards);
}

function writtenColumn(history: History, column: TableColumn, guards: boolean): Written {
  const { name } = column;
  if (column.kind === "text") return writtenText(name, history[column.field], guards);
  if (column.kind === "outcome") {
    return { name, sqlType: "VARCHAR", cell: (row) => OUTCOMES[history.outcome[row]] };
  }
  const values = history[column.field];
  if (column.kind !== "tier") return writtenNumbers(name, values);
  return { name, sqlType: "VARCHAR", cell: (row) => TIERS[values[row]] ?? "" };
}

/** For each row, how many earlier jobs of its cluster had its id, or NaN where none had. */
function idReuse({ job, cluster, length }: History): Float64Array {
  const ids = new ByteLabels();
  const jobsWithId = new Int32Array(job.labels.size + 1);
  const reuseOfJob = new Int32Array(job.labels.size).fill(-1);
  return Float64Array.from({ length }, (_, row) => {
    const code = job.codes[row];
    if (reuseOfJob[code] < 0) {
      const id = ids.internText(`${cluster.codes[row]} ${job.labels.label(code)}`);
      reuseOfJob[code] = jobsWithId[id]++;
    }
    return reuseOfJob[code] || NaN;
  });
}

function writtenColumns(history: History, guards: boolean): Written[] {
  const reuse = idReuse(history);
  const isWorthWriting = (column: TableColumn): boolean =>
    isAlwaysWritten(column) || hasAnyValue(history.elapsedSeconds);
  return [
    ...TABLE_COLUMNS.filter(isWorthWriting).map((column) => writtenColumn(history, column, guards)),
    ...(hasAnyValue(reuse) ? [writtenNumbers(ID_REUSE_COLUMN, reuse)] : []),
    ...history.extras.map((extra) => written(extraColumnName(extra), extra.values, guards)),
    ...Object.entries(CAPACITY_COLUMNS).flatMap(([key, name]) => {
      const amount = history.capacity[key as keyof RecordedCapacity];
      return amount === undefined ? [] : [{ name, sqlType: "DOUBLE", cell: () => String(amount) }];
    }),
  ];
}

async function* csvChunks(columns: readonly Written[], length: number): Chunks {
  yield Buffer.from(`${columns.map(({ name }) => csvCell(name, false)).join(",")}\n`);
  const cells = columns.map(() => "");
  for (let from = 0; from < length; from += ROWS_PER_CHUNK) {
    let text = "";
    for (let row = from; row < Math.min(length, from + ROWS_PER_CHUNK); row++) {
      for (let column = 0; column < cells.length; column++)
        cells[column] = columns[column].cell(row);
      text += `${cells.join(",")}\n`;
    }
    yield Buffer.from(text);
  }
}

/** Refuses a path that the table cannot be written to, so that long work need not come first. */
export async function checkTablePath(path: string, flag: string): Promise<void> {
  if (![".csv", ".parquet"].includes(extname(path).toLowerCase())) {
    throw new InputError(`${flag} ${path}: end the name in .csv or .parquet.`);
  }
  if (!(await stat(dirname(path)).catch(() => undefined))?.isDirectory()) {
    throw new InputError(`${flag} ${path}: there is no folder ${dirname(path)}. Make it first.`);
  }
}

/** Writes the attempts table as CSV or Parquet, by the extension. */
export function saveAttempts(history: History, path: string): Promise<void> {
  return save(path, "--attempts", history.length, (guards) => writtenColumns(history, guards));
}

/** Writes any named columns in the same way. `flag` is the option that named the file. */
export function saveTable(
  path: string,
  flag: string,
  length: number,
  columns: Readonly<Record<string, Float64Array | TextColumn>>,
): Promise<void> {
  return save(path, flag, length, (guards) =>
    Object.entries(columns).map(([name, values]) => written(name, values, guards)),
  );
}

/** Only CSV needs its formulas guarded. */
async function save(
  path: string,
  flag: string,
  length: number,
  columnsOf: (guardsFormulas: boolean) => Written[],
): Promise<void> {
  await checkTablePath(path, flag);
  const isCsv = extname(path).toLowerCase() === ".csv";
  const columns = columnsOf(isCsv);
  const csv = csvChunks(columns, length);
  const types = columns.map(({ name, sqlType }) => [name, sqlType] as const);
  const chunks = isCsv ? csv : (await import("./input/duckdb.ts")).csvAsParquet(csv, types);
  await writeWholeFile(path, chunks);
}

import type {
  ExtraColumn,
  History,
  NumberColumnName,
  RecordedCapacity,
  TextColumnName,
} from "../core/history.ts";

export type NumberKind = "number" | "time" | "seconds" | "bytes" | "flag" | "tier";

/** A column of the attempts table as files name it, with the names that other tables give it. */
export type TableColumn = { readonly name: string; readonly aliases: readonly string[] } & (
  | { readonly kind: "text"; readonly field: TextColumnName }
  | { readonly kind: NumberKind; readonly field: NumberColumnName }
  | { readonly kind: "outcome" }
);

const fileName = (field: string): string =>
  field.replace(/[A-Z]/g, (big) => `_${big.toLowerCase()}`);

function text(field: TextColumnName, aliases: string = ""): TableColumn {
  return { name: field, kind: "text", field, aliases: aliases.split(" ").filter(Boolean) };
}

function number(kind: NumberKind, field: NumberColumnName, aliases: string = ""): TableColumn {
  return { name: fileName(field), kind, field, aliases: aliases.split(" ").filter(Boolean) };
}

/** An alias is listed only where it leaves no doubt of the meaning or the unit. */
export const TABLE_COLUMNS: readonly TableColumn[] = [
  text("cluster", "cluster_name"),
  text("job", "job_id job_unique_id job_number id_job id"),
  number("number", "attempt"),
  text("user", "user_id user_name uid owner"),
  text("account", "account_id project project_id group"),
  text("name", "job_name"),
  text("queue", "queue_name partition partition_id partition_id_x"),
  number("number", "priority"),
  number("tier", "tier"),
  number("time", "submit", "submit_time submitted submitted_at submission_time time_submit"),
  number("time", "eligible", "eligible_time time_eligible"),
  number("time", "start", "start_time started started_at time_start"),
  number("time", "end", "end_time ended ended_at finished finished_at finish_time time_end"),
  number("number", "cpus", "req_cpus num_cpus ncpus cpu_num cores processors"),
  number("bytes", "memoryBytes"),
  number("number", "gpus", "req_gpus num_gpus ngpus gpu_num"),
  number("bytes", "diskBytes"),
  number("number", "nodeCount", "num_nodes nnodes node_num alloc_nodes"),
  number("number", "tasks", "num_tasks ntasks"),
  number("seconds", "limitSeconds", "time_limit_sec time_limit_seconds"),
  text("after"),
  number("flag", "idempotent"),
  number("bytes", "peakMemoryBytes"),
  number("seconds", "cpuSeconds"),
  text("nodes", "node_list"),
  number("number", "exitCode", "exit_status"),
  number("flag", "hiddenFailure"),
  { name: "outcome", kind: "outcome", aliases: ["state", "status", "job_state", "result"] },
  number("seconds", "elapsedSeconds", "run_seconds run_time elapsed_time elapsed"),
];

/** `--attempts` writes each column even if it is empty, but for a run time that the times give. */
export const isAlwaysWritten = ({ name }: TableColumn): boolean => name !== "elapsed_seconds";

/** Tells apart the jobs of one cluster that had the same id. */
export const ID_REUSE_COLUMN: string = "id_reuse";

/** What the source said of its machine, repeated on each row so that any part of a file keeps it. */
export const CAPACITY_COLUMNS: Readonly<Record<keyof RecordedCapacity, string>> = {
  cpus: "cluster_cpus",
  memoryBytes: "cluster_memory_bytes",
  gpus: "cluster_gpus",
  nodeCount: "cluster_node_count",
};

/** A reader's own column is named for when it is known and what it holds. */
export const EXTRA_COLUMN_NAME: RegExp = /^(submission|afterwards)_(text|number)_(.+)$/;

export function extraColumnName({ name, known, values }: ExtraColumn): string {
  const kind = values instanceof Float64Array ? "number" : "text";
  return `${known === "at-submission" ? "submission" : "afterwards"}_${kind}_${name}`;
}

export function extraNumbers({ extras }: History, name: string): Float64Array | undefined {
  const values = extras.find((extra) => extra.name === name)?.values;
  return values instanceof Float64Array ? values : undefined;
}

/** A spreadsheet would run such text as a formula. An apostrophe before it keeps it text. */
export const FORMULA_START: RegExp = /^'*[\s]*[=+\-@]|^'*[\t\r]/;

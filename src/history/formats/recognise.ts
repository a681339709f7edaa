import { isGoogle2019Name, layoutOf2011 } from "../google/layouts.ts";
import type { Input } from "../input/input.ts";
import { UnknownFileError } from "../input/open.ts";
import type { FormatName, ReadOptions } from "../options.ts";
import { isSacctField, withoutWidth } from "../slurm/fields.ts";
import { fixedWidthLayout } from "../slurm/fixed-width.ts";
import { findHeader, Header, keyOf } from "../table/header.ts";
import { looksLikeJson } from "../table/json.ts";
import { mappableTest } from "./mapping.ts";
import { isNextflowField } from "./nextflow-fields.ts";

const HEADERLESS_SACCT = /^\d+(_\d+)?(\.\w+)?\|.*\|(COMPLETED|FAILED|CANCELLED|TIMEOUT)/m;

function formatOfJson({ head }: Input): FormatName | undefined {
  if (/"(derived_exit_code|allocation_nodes|data_parser|[Ss]lurm)"\s*:\s*[{\d"]/.test(head)) {
    if (/"jobs"\s*:\s*\[|"derived_exit_code"\s*:\s*\{/.test(head)) return "sacct-json";
  }
  if (/"kind"\s*:\s*"(Pod|PodList|List)"/.test(head)) return "kubernetes";
  if (/"apiVersion"\s*:\s*"v1"/.test(head) && /"metadata"\s*:/.test(head)) return "kubernetes";
  const hasKey = (key: string): boolean => head.includes(`"${key}"`);
  if (hasKey("collection_id") || (hasKey("machine_id") && hasKey("platform_id"))) {
    return "google-2019";
  }
  return undefined;
}

function formatOfHeader(header: Header, isMappable: (key: string) => boolean): FormatName {
  if (header.has("collection_id") && header.has("type", "instance_events_type", "average_usage")) {
    return "google-2019";
  }
  const count = (isKnown: (key: string) => boolean): number =>
    header.names.map(keyOf).filter(isKnown).length;
  const isTrace = header.has("task_id", "hash", "native_id", "process", "realtime", "peak_rss");
  if (isTrace && count(isNextflowField) > count(isMappable)) return "nextflow";
  // Slurm's names have no underscores, which sets `JobID` apart from a table's `job_id`.
  const slurmNames = header.names.filter(
    (name) => !name.includes("_") && isSacctField(keyOf(name)),
  );
  const isOurs = header.has("job") || header.has("outcome");
  return !isOurs && slurmNames.length >= count(isMappable) ? "sacct" : "table";
}

function keysOfJson(head: string): string[] {
  return [...new Set(Array.from(head.matchAll(/"([^"\n]{1,60})"\s*:/g), ([, key]) => key))];
}

/** Tells a file's format from its first lines. */
export function recognise(input: Input, options: ReadOptions): FormatName {
  const isJson = looksLikeJson(input.head);
  const isMappable = mappableTest(options);
  const byShape = isJson ? formatOfJson(input) : layoutOf2011(input) && "google-2011";
  if (options.map) return "table";
  if (options.columns)
    return formatOfHeader(new Header(options.columns.map(withoutWidth)), isMappable);
  if (byShape) return byShape;
  if (fixedWidthLayout(input)) return "sacct";

  const isKnown = (key: string): boolean =>
    isMappable(key) || isSacctField(key) || isNextflowField(key) || isGoogle2019Name(key);
  const header = isJson ? new Header(keysOfJson(input.head)) : findHeader(input, isKnown)?.header;
  const knownCount = header?.names.map(keyOf).filter(isKnown).length ?? 0;
  if (header && (knownCount > 1 || header.has("job", "job_id"))) {
    const format = formatOfHeader(header, isMappable);
    return isJson && format === "sacct" ? "table" : format;
  }
  throw new UnknownFileError(`${input.name}:1: ${adviceFor(input)}`);
}

function adviceFor({ head }: Input): string {
  if (head.includes("\0")) return "this is not text, Parquet, or a packed form of either.";
  if (HEADERLESS_SACCT.test(head)) {
    return "this looks like sacct output with no header. Name its columns, in order, as in --columns JobID,User,State.";
  }
  return (
    "this is no known kind of history. For a table of your own, name its columns as in " +
    "--map job=COLUMN,start=COLUMN,outcome=COLUMN, and add --columns if it has no header."
  );
}

import type { HistoryBuilder } from "../builder.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import type { Tally } from "../reading.ts";
import { type Header, keyOf, type Layout } from "../table/header.ts";
import { DelimitedSplitter, type Splitter } from "../table/split.ts";
import { layoutOf } from "../table/table.ts";
import { type Field, isFreeText } from "./alignment.ts";
import { FULL_COMMAND } from "./attempts.ts";
import { HISTORY_FIELDS, isSacctField, kindOfField, withoutWidth } from "./fields.ts";
import { FixedWidthSplitter, fixedWidthLayout, layoutOfFormat } from "./fixed-width.ts";
import { textColumns } from "./job-rows.ts";
import { type MendingListener, MendingSplitter } from "./mending.ts";

const READ_FIELDS = new Set(
  [...HISTORY_FIELDS, "ElapsedRaw", "TimelimitRaw", "ReqMem", "ReqCPUS", "AllocCPUS", "NCPUS"].map(
    keyOf,
  ),
);

function fieldsOf({ header, delimiter, sample }: Layout, table: HistoryBuilder): Field[] {
  const texts = textColumns(table, header);
  const soundRows = sample
    .map((line) => line.trimEnd().split(delimiter))
    .filter(
      (cells) => cells.length === header.names.length + Number(cells[header.names.length] === ""),
    );
  return header.names.map((name, column) => {
    const kind = kindOfField(name);
    const isRead = READ_FIELDS.has(keyOf(name)) && !isFreeText(kind);
    const labels = texts.get(column)?.labels;
    if (!isRead || !labels) return { kind, isRead };
    const sampled = new Set(soundRows.map((cells) => cells[column]));
    return { kind, isRead, isFamiliar: (text) => sampled.has(text) || labels.has(text) };
  });
}

/** Works out how a dump is cut into cells. */
export function openDump(
  input: Input,
  options: ReadOptions,
  table: HistoryBuilder,
  listener: MendingListener,
): { layout: Layout; splitter: Splitter } {
  const { columns } = options;
  const isAligned = /^ *[^\s|,;]+ {2,}[^|\t\n]*\n/.test(input.head);
  const fixed =
    fixedWidthLayout(input) ?? (columns && isAligned ? layoutOfFormat(columns) : undefined);
  if (fixed) return { layout: fixed, splitter: new FixedWidthSplitter(fixed) };

  const names = columns?.map(withoutWidth);
  const layout = layoutOf(input, { ...options, columns: names }, isSacctField);
  // sacct itself quotes nothing, but a spreadsheet that saved the dump again does.
  const hasQuotes = /^[,;\t]$/.test(layout.delimiter) || layout.sample[0]?.startsWith('"') === true;
  const plain = new DelimitedSplitter(layout.delimiter, hasQuotes);
  return {
    layout,
    splitter: new MendingSplitter(plain, layout, fieldsOf(layout, table), listener),
  };
}

/** What a history needs, each with the fields that can give it. */
const NEEDS: readonly (readonly [what: string, ...fields: string[]])[] = [
  ["job ids", "JobID", "JobIDRaw"],
  ["outcomes", "State"],
  ["users", "User", "UID"],
  ["job names", "JobName"],
  ["submit times", "Submit"],
  ["start times", "Start", "End"],
  ["run times", "Elapsed", "ElapsedRaw", "End"],
  ["CPUs", "ReqCPUS", "AllocCPUS", "NCPUS", "ReqTRES", "AllocTRES"],
  ["GPUs", "ReqTRES", "AllocTRES", "ReqGRES", "AllocGRES"],
  ["memory requests", "ReqMem", "ReqTRES", "AllocTRES"],
  ["memory use", "MaxRSS", "TRESUsageInTot"],
  ["time limits", "Timelimit", "TimelimitRaw"],
  ["nodes", "NodeList"],
];

export function noteMissingFields(header: Header, tally: Tally): void {
  const missing = NEEDS.filter(([, ...fields]) => !header.has(...fields));
  if (missing.length === 0) return;
  const list = missing.map(([what, field]) => `${what} (${field})`).join(", ");
  tally.note(`The dump lacks ${list}. This gives them: ${FULL_COMMAND}`);
}

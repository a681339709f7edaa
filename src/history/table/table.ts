import { InputError } from "../../core/errors.ts";
import type { Input } from "../input/input.ts";
import { MOST_COLUMNS } from "../limits.ts";
import type { ReadOptions } from "../options.ts";
import type { Tally } from "../reading.ts";
import { Cells } from "./cells.ts";
import { findHeader, Header, headerless, type Layout } from "./header.ts";
import { type JsonObject, looksLikeJson, scanJson } from "./json.ts";
import { Row } from "./row.ts";
import { type RowHandler, scanRows } from "./scan.ts";

/** A format whose rows have named cells, whether it is stored as text, Parquet or JSON. */
export interface TableFormat {
  /** Whether a header with this `keyOf` belongs to the format. */
  isKnown(key: string): boolean;
  /** Called with the columns before any row, and again if a later JSON record brings more. */
  bind(header: Header, cells: Cells): RowHandler;
}

export function layoutOf(
  input: Input,
  options: ReadOptions,
  isKnown: (key: string) => boolean,
): Layout {
  const layout = options.columns ? headerless(input, options.columns) : findHeader(input, isKnown);
  if (layout) return layout;
  throw new InputError(
    `${input.name}:1: there is no header that names a known column. Name the columns of a file ` +
      "with no header by --columns, and map your own names by --map job=COLUMN,start=COLUMN.",
  );
}

/** Nested objects become columns such as `request.cpus`, and lists stay as JSON. */
function flatten(record: JsonObject, prefix: string, into: Map<string, string>): void {
  for (const [key, value] of Object.entries(record)) {
    if (value === null) into.set(prefix + key, "");
    else if (typeof value !== "object") into.set(prefix + key, String(value));
    else if (Array.isArray(value) || prefix.length > 100)
      into.set(prefix + key, JSON.stringify(value));
    else flatten(value as JsonObject, `${prefix}${key}.`, into);
  }
}

export async function readTable(
  input: Input,
  options: ReadOptions,
  tally: Tally,
  format: TableFormat,
): Promise<void> {
  let cells: Cells | undefined;
  const bind = (layout: Layout): RowHandler => {
    cells?.noteZone(tally, options);
    cells = new Cells(input, layout, options);
    return format.bind(layout.header, cells);
  };
  if (looksLikeJson(input.head)) await readJsonRows(input, tally, bind);
  else {
    const layout = layoutOf(input, options, format.isKnown);
    await scanRows(input, layout, tally, bind(layout));
  }
  cells?.noteZone(tally, options);
}

function readJsonRows(
  input: Input,
  tally: Tally,
  bind: (layout: Layout) => RowHandler,
): Promise<void> {
  const row = new Row();
  const names = new Set<string>();
  let handle: RowHandler | undefined;
  return scanJson(input, tally, (record, line) => {
    const values = new Map<string, string>();
    flatten(record, "", values);
    const knownCount = names.size;
    for (const name of values.keys()) names.add(name);
    if (names.size > MOST_COLUMNS) {
      throw new InputError(
        `${input.name}:${line}: a table may have ${MOST_COLUMNS} columns at most. ` +
          "JSON must hold one object for each row.",
      );
    }
    if (!handle || names.size > knownCount) {
      handle = bind({
        header: new Header([...names]),
        delimiter: ",",
        skippedLines: 0,
        sample: [],
      });
    }
    row.line = line;
    row.setTexts(Array.from(names, (name) => values.get(name) ?? ""));
    handle(row);
  });
}

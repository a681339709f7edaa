import { Dictionary } from "./dictionary.ts";
import {
  type History,
  historyFrom,
  NUMBER_COLUMNS,
  type NumberColumnName,
  TEXT_COLUMNS,
  type TextColumn,
  type TextColumnName,
} from "./history.ts";
import { OUTCOME_CODES, type Outcome } from "./outcome.ts";

/** One attempt as an object, for small histories: tests, synthetic workloads, library users. */
export type HistoryRow = { job: string; outcome?: Outcome } & Partial<
  Record<TextColumnName, string> & Record<NumberColumnName, number>
>;

export function textColumnOf(length: number, textOf: (row: number) => string): TextColumn {
  const labels = new Dictionary();
  const codes = new Int32Array(length);
  for (let row = 0; row < length; row++) codes[row] = labels.intern(textOf(row));
  return { codes, labels };
}

export function historyOfRows(
  rows: readonly HistoryRow[],
  about: Partial<Pick<History, "hasDates" | "capacity" | "extras">> = {},
): History {
  const text = (name: TextColumnName): TextColumn =>
    textColumnOf(rows.length, (row) => rows[row][name] ?? "");
  const numbers = (name: NumberColumnName): Float64Array =>
    Float64Array.from(rows, (row) => row[name] ?? NaN);
  return historyFrom({
    ...about,
    ...Object.fromEntries(NUMBER_COLUMNS.map((name) => [name, numbers(name)])),
    ...Object.fromEntries(TEXT_COLUMNS.map((name) => [name, text(name)])),
    job: text("job"),
    outcome: Uint8Array.from(rows, (row) => OUTCOME_CODES[row.outcome ?? "unknown"]),
  });
}

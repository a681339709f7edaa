import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "../../test/cli.ts";
import { type HistoryOptions, loadHistory } from "../commands/load-history.ts";
import { type History, NUMBER_COLUMNS, runSeconds, TEXT_COLUMNS, textAt } from "../core/history.ts";
import type { HistoryRow } from "../core/history-rows.ts";
import { OUTCOMES } from "../core/outcome.ts";

export type Files = Record<string, string | Buffer>;

/** Each attempt as an object, without what is unknown, and with its run time. */
export function rowsOf(history: History): (HistoryRow & { seconds?: number })[] {
  return Array.from({ length: history.length }, (_, row) => {
    const cells = [
      ...TEXT_COLUMNS.map((name) => [name, textAt(history[name], row)]),
      ...NUMBER_COLUMNS.map((name) => [name, history[name][row]]),
      ["outcome", OUTCOMES[history.outcome[row]]],
      ["seconds", runSeconds(history, row)],
    ];
    return Object.fromEntries(cells.filter(([, value]) => value !== "" && !Number.isNaN(value)));
  });
}

export function folderOf(files: Files): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Reads one file with no telling name, or several named ones. */
export async function read(given: string | Buffer | Files, options: HistoryOptions = {}) {
  const files = typeof given === "string" || Buffer.isBuffer(given) ? { dump: given } : given;
  const folder = folderOf(files);
  const paths = Object.keys(files).map((name) => join(folder, name));
  const { history, reading } = await loadHistory(paths, options);
  return { history, reading, rows: rowsOf(history), notes: reading.notes.join("\n") };
}

export const lines = (...texts: string[]): string => `${texts.join("\n")}\n`;
export const utc = (date: string): number => Date.parse(`${date}Z`) / 1000;

/** All that a history holds, in a form that can be compared. */
export function contentOf(history: History) {
  const extras = history.extras.map(({ name, known, values }) => [
    `${name}, known ${known}`,
    Array.from({ length: history.length }, (_, row) =>
      values instanceof Float64Array ? values[row] : textAt(values, row),
    ),
  ]);
  const { hasDates, capacity } = history;
  return { rows: rowsOf(history), extras: Object.fromEntries(extras), hasDates, capacity };
}

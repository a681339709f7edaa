import { resolve } from "node:path";
import { CsvError, parse } from "csv-parse/sync";
import { InputError } from "../core/errors.ts";
import { isTotalRow } from "../core/total-row.ts";
import { variableFault } from "./fields.ts";
import { checkJobCount, textFault } from "./limits.ts";
import { readText } from "./text.ts";

/** Variables, and the values that they take together. */
export interface ValueTable {
  readonly names: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

interface Line {
  readonly cells: string[];
  readonly number: number;
}

/** Reads a CSV or TSV file whose first row names the variables. */
export async function readSampleSheet(path: string, folder: string): Promise<ValueTable> {
  const text = await readText(resolve(folder, path), path);
  const [header, ...lines] = withoutTitle(linesOf(path, text));
  if (lines.length === 0) {
    throw new InputError(`${path}: a sample sheet needs a row of names and a row for each job.`);
  }
  const columns = header.cells.flatMap((title, column) => (title.trim() === "" ? [] : [column]));
  const names = columns.map((column) => nameOf(header.cells[column]));
  for (const [index, name] of names.entries()) {
    const fault = names.indexOf(name) < index ? "is there twice. Rename one." : variableFault(name);
    if (fault) throw new InputError(`${path}:${header.number}: the column "${name}" ${fault}`);
  }
  for (const line of lines) {
    const fault = lineFault(line.cells, header, columns);
    if (fault) throw new InputError(`${path}:${line.number}: ${fault}`);
  }
  const last = lines[lines.length - 1];
  if (isTotalRow(last.cells)) {
    throw new InputError(
      `${path}:${last.number}: this looks like a row of totals. Remove it, or if it is a job, move it up.`,
    );
  }
  return { names, rows: lines.map(({ cells }) => columns.map((column) => cells[column])) };
}

const nameOf = (title: string): string => title.trim().replace(/[ .-]+/g, "_");

/**
 * A title is a phrase, alone in its row, above a row of several names. A history's header is the
 * row with the most known names, but any word may name a variable, so here a row of values could win.
 */
function withoutTitle(lines: Line[]): Line[] {
  const names = lines.findIndex(({ cells }) => cells.filter(Boolean).length > 1);
  const isTitled = names > 0 && lines[0].cells.join("").includes(" ");
  return isTitled && !lines[names].cells.map(nameOf).some(variableFault)
    ? lines.slice(names)
    : lines;
}

function lineFault(cells: string[], header: Line, columns: number[]): string | undefined {
  const isStray = (cell: string, column: number): boolean =>
    cell.trim() !== "" && !header.cells[column]?.trim();
  if (cells.length <= columns[columns.length - 1] || cells.some(isStray)) {
    return (
      `this row does not match the ${columns.length} names on line ${header.number}. ` +
      "Start the sheet with its row of names, and give each row one value for each."
    );
  }
  if (cells.every((cell, column) => cell === header.cells[column])) {
    return "the row of names is repeated here. Remove it.";
  }
  const fault = cells.map(textFault).find(Boolean);
  return fault && `a value ${fault}`;
}

function linesOf(path: string, text: string): Line[] {
  // Excel names the separator on a line of its own, and a comment may stand above the names.
  const [preamble, named] = /^(?:sep=(.)\r?\n|#.*[\r\n]+)*/.exec(text) ?? [""];
  const body = text.slice(preamble.length);
  const skipped = preamble.split(/\r\n?|\n/).length - 1;
  const lines: Line[] = [];
  try {
    parse(body, {
      delimiter: named ?? /[,;\t|]/.exec(/\S.*/.exec(body)?.[0] ?? "")?.[0] ?? ",",
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      trim: true,
      on_record: (cells: string[], { lines: number }) => {
        if (cells.some((cell) => cell !== "")) lines.push({ cells, number: number + skipped });
        checkJobCount(lines.length - 1, path);
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(
      `${path}:${Number(error.lines) + skipped}: a quote is out of place. ` +
        'Put the whole value in quotes, and write a quote inside it as "".',
    );
  }
  return lines;
}

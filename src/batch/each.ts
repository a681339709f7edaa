import { isAbsolute } from "node:path";
import { InputError } from "../core/errors.ts";
import { variableFault } from "./fields.ts";
import { checkJobCount, textFault } from "./limits.ts";
import type { ValueTable } from "./sample-sheet.ts";

const RANGE = /^\{?(-?\d{1,15}) *\.\. *(-?\d{1,15})(?: *\.\. *(\d{1,15}))?\}?$/;
const SHEET = /\.(csv|tsv)$/i;
const GLOB = /[*?[{]/;
const FORMS = "Write a list [a, b], a range 1..10, a glob 'data/*.txt' or a sheet samples.csv.";

export interface EachContext {
  readonly folder: string;
  /** Where `each`, or one of its keys, was written. */
  placeOf(...path: PropertyKey[]): string;
}

/** Every combination of an entry's `each`. The first variable changes slowest. */
export async function expandEach(each: unknown, context: EachContext): Promise<ValueTable> {
  const place = context.placeOf();
  if (typeof each === "string" && SHEET.test(each)) return sheet(each, context.folder, place);
  if (Array.isArray(each) && each.length > 0 && each.every(isMapping)) return rows(each, context);
  if (!isMapping(each) || Object.keys(each).length === 0) {
    throw new InputError(
      `${place}: each must name its variables or a sample sheet. ` +
        "Write it as { sample: [a, b] } or as samples.csv.",
    );
  }
  let product: ValueTable = { names: [], rows: [[]] };
  for (const [name, given] of Object.entries(each)) {
    const factor = await factorOf(name, given, context.folder, context.placeOf(name));
    const repeated = factor.names.find((other) => product.names.includes(other));
    if (repeated) throw new InputError(`${place}: each gives "${repeated}" twice. Rename one.`);
    checkJobCount(product.rows.length * factor.rows.length, place);
    product = {
      names: [...product.names, ...factor.names],
      rows: product.rows.flatMap((row) => factor.rows.map((more) => row.concat(more))),
    };
  }
  return product;
}

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

async function factorOf(
  name: string,
  given: unknown,
  folder: string,
  place: string,
): Promise<ValueTable> {
  const text = spelledOut(given);
  if (text !== undefined && SHEET.test(text) && !GLOB.test(text)) return sheet(text, folder, place);
  checkName(name, place);
  let values: unknown[] = Array.isArray(given) ? given : [];
  const bounds = RANGE.exec(text ?? "");
  if (bounds) values = range(bounds, place);
  else if (text !== undefined && GLOB.test(text)) values = await matches(text, folder, place);
  if (values.length === 0) throw new InputError(`${place}: ${name} has no values. ${FORMS}`);
  return { names: [name], rows: values.map((value) => [checkValue(name, value, place)]) };
}

/** `{ glob: x }`, `{ range: x }` and `{ csv: x }` mean the same as `x`, and `{1..9}` as `1..9`. */
function spelledOut(given: unknown): string | undefined {
  if (!isMapping(given)) return typeof given === "string" ? given : undefined;
  const [[kind, value] = ["", undefined], ...others] = Object.entries(given);
  if (others.length > 0) return undefined;
  if (value === null) return RANGE.test(kind) ? kind : undefined;
  return /^(glob|range|csv)$/.test(kind) && typeof value === "string" ? value : undefined;
}

function checkName(name: string, place: string): void {
  const fault = variableFault(name);
  if (fault) throw new InputError(`${place}: "${name}" ${fault}`);
}

function checkValue(name: string, value: unknown, place: string): string {
  const fault = typeof value === "string" ? textFault(value) : "is not text. Put it in quotes.";
  if (fault) throw new InputError(`${place}: a value of ${name} ${fault}`);
  return value as string;
}

/** Both ends are included, and `001..100` keeps its zeros, as in bash. */
function range([, from, to, by = "1"]: RegExpExecArray, place: string): string[] {
  if (Number(by) === 0) throw new InputError(`${place}: a range cannot step by 0. Write 1..9..2.`);
  const step = Number(to) < Number(from) ? -Number(by) : Number(by);
  const length = Math.floor((Number(to) - Number(from)) / step) + 1;
  checkJobCount(length, place);
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, index) => {
    const value = Number(from) + index * step;
    return value < 0 ? String(value) : String(value).padStart(width, "0");
  });
}

async function matches(pattern: string, folder: string, place: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const absolute = isAbsolute(pattern);
  const options = { cwd: folder, absolute, onlyFiles: false, expandDirectories: false };
  const found = await glob(pattern, options).catch((error: Error) => {
    throw new InputError(`${place}: "${pattern}" is not a glob (${error.message}). ${FORMS}`);
  });
  const paths = pattern.endsWith("/") ? found.filter((path) => path.endsWith("/")) : found;
  if (paths.length > 0) return paths.map((path) => path.replace(/\/$/, "")).sort();
  throw new InputError(
    `${place}: nothing in ${folder} matches "${pattern}". ` +
      "A glob is matched before any job runs, so name files that are there now.",
  );
}

async function sheet(path: string, folder: string, place: string): Promise<ValueTable> {
  const { readSampleSheet } = await import("./sample-sheet.ts");
  return readSampleSheet(path, folder).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  });
}

/** A sample sheet written in place: `[{ sample: a, lane: 1 }, { sample: b, lane: 4 }]`. */
function rows(items: Record<string, unknown>[], context: EachContext): ValueTable {
  const names = Object.keys(items[0]);
  for (const name of names) checkName(name, context.placeOf(0, name));
  const valuesOf = (item: Record<string, unknown>, index: number): string[] => {
    const place = context.placeOf(index);
    if (Object.keys(item).length !== names.length || names.some((name) => !(name in item))) {
      throw new InputError(`${place}: give this row the first row's keys: ${names.join(", ")}.`);
    }
    return names.map((name) => checkValue(name, item[name] ?? "", place));
  };
  return { names, rows: items.map(valuesOf) };
}

import * as yaml from "js-yaml";
import type { z } from "zod";
import { InputError } from "../core/errors.ts";
import { closestName } from "../core/suggest.ts";

export type YamlPath = readonly PropertyKey[];

/** A YAML file in which every scalar is text, exactly as typed, and an empty value is null. */
export interface YamlFile {
  readonly value: unknown;
  /** Where the value at a path was written, or the nearest one above it: `jobs.yaml:14`. */
  placeOf(path: YamlPath): string;
  /** Parses the `value` found at `path`, or throws an `InputError` for its first mistakes. */
  check<Schema extends z.ZodType>(schema: Schema, value: unknown, path: YamlPath): z.output<Schema>;
}

/** A mapping's keys and values in turn, or a list's items, each followed by its line. */
type Parts = unknown[];

const { types } = yaml as unknown as { types: { merge: yaml.Type } };
const TEXT_SCHEMA = yaml.FAILSAFE_SCHEMA.extend({ implicit: [types.merge] });
const MAX_MERGED_KEYS = 20_000_000;
const MISTAKES_SHOWN = 5;
const QUOTING_ADVICE = 'Put the whole value in single quotes, or on lines of its own after "|".';

export function readYamlFile(name: string, text: string): YamlFile {
  const partsOf = new Map<unknown, Parts>();
  const value = parse(name, text, partsOf);
  const placeOf = (path: YamlPath): string => `${name}:${lineOf(value, path, partsOf)}`;
  return {
    value,
    placeOf,
    check(schema, part, path) {
      const parsed = schema.safeParse(part);
      if (parsed.success) return parsed.data;
      const issues = schema.safeParse(part, { error: wordIssue }).error?.issues ?? [];
      const mistakes = issues.slice(0, MISTAKES_SHOWN).map((issue) => {
        const isUnknownKey = issue.code === "unrecognized_keys";
        const whole = [...path, ...issue.path, ...(isUnknownKey ? issue.keys.slice(0, 1) : [])];
        const key = whole.findLast((step) => typeof step === "string") ?? "this file";
        return `${placeOf(whole)}: ${isUnknownKey ? "" : `${key} `}${issue.message}`;
      });
      throw new InputError(mistakes.join("\n"));
    },
  };
}

function parse(name: string, text: string, partsOf: Map<unknown, Parts>): unknown {
  const parts: Parts = [];
  const opened: number[] = [];
  const listener = (event: yaml.EventType, state: yaml.State): void => {
    if (event === "open") {
      opened.push(parts.push(undefined, state.line + 1));
      return;
    }
    const from = opened.pop() ?? 0;
    const { result, tag } = state as yaml.State & { tag: string | null };
    // YAML would drop the "!" of "! grep ...", and so turn the command's meaning round.
    if (tag === "!") {
      throw new InputError(
        `${name}:${parts[from - 1]}: YAML drops a leading "!". ${QUOTING_ADVICE}`,
      );
    }
    if (typeof result === "object" && !partsOf.has(result)) partsOf.set(result, parts.slice(from));
    parts.length = from;
    parts[from - 2] = result;
  };
  try {
    const options = { schema: TEXT_SCHEMA, listener, maxTotalMergeKeys: MAX_MERGED_KEYS };
    const documents = yaml.loadAll(text, null, options).filter((document) => document != null);
    if (documents.length <= 1) return documents[0];
    throw new InputError(`${name}: this holds several YAML documents. Remove the "---" between.`);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const line = error.mark?.line ?? 0;
    const lines = text.split(/\r\n?|\n/, line + 1);
    const advice = pastingAdvice(lines) ?? syntaxAdvice(error.reason, lines[line] ?? "");
    throw new InputError(
      `${name}:${line + 1}: this is not valid YAML (${error.reason}). ${advice}`,
    );
  }
}

/** What text brings along from a web page or a chat. YAML often stumbles only some lines later. */
const PASTED: readonly (readonly [form: RegExp, what: string, fix: string])[] = [
  [/^```/, "a Markdown fence", "Remove it."],
  [/^ *\/\//, "a comment in //", "Start it with #."],
  [/^[ -]*(\w+:)?\u00a0/, "a no-break space", "Type a plain one."],
];

function pastingAdvice(lines: readonly string[]): string | undefined {
  for (const [form, what, fix] of PASTED) {
    const index = lines.findLastIndex((line) => form.test(line));
    if (index >= 0) return `Line ${index + 1} has ${what}. ${fix}`;
  }
  return undefined;
}

function syntaxAdvice(reason: string, line: string): string {
  if (/^ *\t/.test(line)) return "Indent with spaces, not tabs.";
  if (reason.includes("duplicated"))
    return "Keep one of the two, or start a new entry with a dash.";
  if (reason.includes("end of the stream within")) return "Close the quote or bracket left open.";
  if (/: +(["'[{*&!%@`]|.*: )/.test(line)) return QUOTING_ADVICE;
  return "Check the indentation, quotes and brackets here and on the line above.";
}

function lineOf(root: unknown, path: YamlPath, partsOf: Map<unknown, Parts>): number {
  let line = 1;
  let value = root;
  for (const step of path) {
    const parts = partsOf.get(value) ?? [];
    const index = Array.isArray(value)
      ? Number(step) * 2
      : parts.findIndex((part, at) => at % 4 === 0 && part === step);
    if (index < 0 || index >= parts.length) break;
    line = parts[index + 1] as number;
    value = (value as Record<PropertyKey, unknown>)[step];
  }
  return line;
}

const SHAPES: Readonly<Record<string, string>> = {
  array: "a list, such as [a, b]",
  object: 'a set of "key: value" lines',
  record: 'a set of "key: value" lines',
  string: "a single value",
};

/** Words an issue to follow the name of its key. */
function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    const closest = closestName(issue.keys[0], known);
    const fix = closest ? `Did you mean "${closest}"?` : `The keys are ${known.join(", ")}.`;
    return `there is no key "${issue.keys[0]}" here. ${fix}`;
  }
  if (issue.code === "invalid_key") return issue.issues[0].message;
  if (issue.input === undefined) return "is missing. Add it.";
  if (issue.input === null) return "has no value. Give it one, or remove it.";
  if (issue.code !== "invalid_type") return undefined;
  const advice = issue.expected === "string" ? ` ${QUOTING_ADVICE}` : "";
  return `must be ${SHAPES[issue.expected] ?? issue.expected}.${advice}`;
}

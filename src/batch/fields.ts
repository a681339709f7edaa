import { z } from "zod";
import { InputError } from "../core/errors.ts";
import { closestName } from "../core/suggest.ts";
import { parseDuration, parseSize } from "../core/units.ts";
import { textFault } from "./limits.ts";

/** A value of a YAML file. We get it as text, whereas an editor's YAML may see a number. */
export type Field<Value> = z.ZodType<Value, string>;

const ANY_SCALAR = ["string", "number", "boolean"];

/** A field from a function that reads it, or throws an `InputError` that follows its key. */
export function field<Value>(read: (text: string) => Value, json: object = {}): Field<Value> {
  const scalar = z.string().meta({ type: ANY_SCALAR, ...json });
  return scalar.transform((text, context) => {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.issues.push({ code: "custom", message: error.message, input: text });
      return z.NEVER;
    }
  });
}

function readAnyText(text: string): string {
  const fault = textFault(text);
  if (fault) throw new InputError(fault);
  return text;
}

export const anyText: Field<string> = field(readAnyText);

export const someText: Field<string> = field((text) => {
  if (text.trim() === "") throw new InputError("is empty. Give it a value, or remove it.");
  return readAnyText(text);
});

function aboveZero(amount: number, text: string): number {
  if (amount > 0 && amount < Number.MAX_SAFE_INTEGER) return amount;
  throw new InputError(`"${text}" is out of range. Leave it out to set no limit.`);
}

export function readSize(text: string): number {
  return aboveZero(parseSize(text), text);
}

export function readDuration(text: string): number {
  return aboveZero(parseDuration(text), text);
}

export const size: Field<number> = field(readSize, { type: "string" });
export const duration: Field<number> = field(readDuration, { type: "string" });

export function wholeNumber(least: number, most: number): Field<number> {
  const read = (text: string): number => {
    if (/^\d+(\.0+)?$/.test(text) && Number(text) >= least && Number(text) <= most) {
      return Number(text);
    }
    throw new InputError(`"${text}" will not do. Write a whole number from ${least} to ${most}.`);
  };
  return field(read, { type: ["integer", "string"], minimum: least, maximum: most });
}

export function oneOf<Name extends string>(names: readonly Name[]): Field<Name> {
  const read = (text: string): Name => {
    const name = names.find((known) => known === text.toLowerCase());
    if (name) return name;
    const closest = closestName(text, names);
    const hint = closest ? ` Did you mean "${closest}"?` : "";
    throw new InputError(`"${text}" is not one of ${names.join(", ")}.${hint}`);
  };
  return field(read, { type: "string", enum: names });
}

export const flag: Field<boolean> = field(
  (text) => {
    if (/^(true|yes|on|false|no|off)$/i.test(text)) return /^(true|yes|on)$/i.test(text);
    throw new InputError(`"${text}" will not do. Write true or false.`);
  },
  { type: "boolean" },
);

/** A list, of which one item may be written alone. */
export function listOf<Value>(item: Field<Value>): z.ZodType<Value[]> {
  return z.preprocess(
    (value) => (typeof value === "string" ? [value] : value),
    z.array(item).meta({ type: ["array", "string"] }),
  );
}

export function variableFault(name: string): string | undefined {
  if (!/^[A-Za-z_]\w*$/.test(name) || name === "__proto__") {
    return "cannot be the name of a variable. Use letters, digits and _, and start with a letter.";
  }
  if (name.startsWith("FORESTALL_")) return "is a name that Forestall keeps for itself. Rename it.";
  return undefined;
}

/** Environment variables. An empty value is the empty text. */
export const variables: z.ZodType<Record<string, string>> = z.record(
  z.string().refine((name) => !variableFault(name), {
    error: (issue) => variableFault(String(issue.input)),
  }),
  z.preprocess((value) => value ?? "", anyText),
);

import { formatDuration, formatSize } from "./units.ts";

export type Facts = Readonly<Record<string, number | string>>;

/**
 * Why a decision was made. It is worded only when someone asks, and it carries its own wording so
 * that a journal still explains the decisions of a policy that is no longer installed.
 */
export interface Reason {
  readonly code: string;
  /** `{name}` stands for a fact. One named `…Bytes`, `…Seconds` or `…Share` gets its unit. */
  readonly wording: string;
  readonly facts?: Facts;
}

export function reason(code: string, wording: string, facts?: Facts): Reason {
  return { code, wording, facts };
}

function wordFact(name: string, fact: number | string | undefined): string {
  if (typeof fact !== "number") return fact ?? "unknown";
  if (/bytes$/i.test(name)) return formatSize(fact);
  if (/seconds$/i.test(name)) return formatDuration(fact);
  if (/share$/i.test(name)) return `${Math.round(fact * 100)}%`;
  return String(Math.round(fact * 100) / 100);
}

export function explain({ wording, facts }: Reason): string {
  return wording.replace(/\{(\w+)\}/g, (_, name: string) => wordFact(name, facts?.[name]));
}

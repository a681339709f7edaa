import { styleText } from "node:util";

// Control characters and the marks that reverse the direction of text.
const UNSAFE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Users' text, made unable to move the cursor, start a line or otherwise act on a terminal. */
export function plain(text: string): string {
  return text.replace(UNSAFE, (character) => {
    if (character === "\t") return " ";
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

export type Paint = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Colours text when standard output is a terminal that wants it. */
export function paint(style: Paint, text: string): string {
  return styleText(style, text, { stream: process.stdout });
}

export const formatCount = (count: number): string =>
  String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");

/** `1 job`, `2,000 jobs`. */
export const counted = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Aligned columns. The first `textColumns` are set left, the rest right. Cells are made plain. */
export function table(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  textColumns: number = 1,
): string {
  const cells = [header, ...rows].map((row) => row.map(plain));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, column) =>
        column < textColumns ? cell.padEnd(widths[column]) : cell.padStart(widths[column]),
      )
      .join("  ")
      .trimEnd(),
  );
  return [paint("bold", lines[0]), ...lines.slice(1)].join("\n");
}

/** Text as one word of a shell command that the user may copy. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${plain(text).replaceAll("'", "'\\''")}'`;
}

export interface TextTable {
  header: string[];
  rows: string[][];
  textColumns?: number;
}

const LINE_LENGTH = 96;

/** Users' text, made plain and broken into lines. */
export function wrapped(text: string, indent: string = ""): string {
  const line = new RegExp(`\\S.{0,${LINE_LENGTH - indent.length - 1}}(?=\\s|$)|\\S+`, "g");
  return (plain(text).match(line) ?? []).map((part) => indent + part).join("\n");
}

import type { RemedyComparison } from "../../commands/replay/remedies/index.ts";
import { paint, plain, table } from "../terminal.ts";
import { basisWords, gridsOf, pickWords } from "./words.ts";

export function remediesText(comparison: RemedyComparison): string {
  const tables = gridsOf(comparison).map(({ title, header, rows }) =>
    table([title, ...header], rows),
  );
  const pick = pickWords(comparison);
  const verdict = pick === undefined ? "" : `\n${paint("bold", plain(pick))}`;
  return [...tables, basisWords(comparison) + verdict].join("\n\n");
}

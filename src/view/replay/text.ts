import type { ReplayResult } from "../../commands/replay/index.ts";
import { remediesText } from "../remedies/text.ts";
import { paint, type TextTable, table, wrapped } from "../terminal.ts";
import {
  adviceTable,
  FIGURES,
  fidelityTable,
  policiesTable,
  sizesTable,
  usersTable,
} from "./tables.ts";
import {
  fidelitySentence,
  noteSentences,
  recommendationSentence,
  seedWords,
  settingSentence,
  summaryLine,
} from "./words.ts";

const MOST_USERS = 20;

const drawn = ({ header, rows, textColumns }: TextTable): string =>
  table(header, rows, textColumns);
const titled = (title: string, cells: TextTable): string =>
  `${paint("cyan", title)}\n${drawn(cells)}`;

function adviceBlocks(result: ReplayResult): string[] {
  const { recommendation } = result;
  if (recommendation === undefined) return [];
  const others = recommendation.advice
    .filter(({ verdict, schedule }) => verdict === "better" && schedule !== recommendation.schedule)
    .map((advice) => `So does ${advice.schedule}. ${settingSentence(advice)}`);
  return [
    titled("Against the baseline", adviceTable(recommendation.advice)),
    [recommendationSentence(result) ?? "", ...others].map((line) => wrapped(line)).join("\n"),
  ];
}

export function replayText(result: ReplayResult, { byUser }: { byUser?: boolean } = {}): string {
  const { baseline, version, inputHash } = result;
  const blocks = [wrapped(summaryLine(result))];
  if (baseline) blocks.push(wrapped(fidelitySentence(baseline)), drawn(fidelityTable(baseline)));
  blocks.push(drawn(policiesTable(result)));
  if (result.policies[0].bySize.length > 1) {
    blocks.push(titled("Mean wait by job size", sizesTable(result, FIGURES["Mean wait"])));
  }
  if (byUser) {
    const users = usersTable(result, FIGURES["Mean wait"], MOST_USERS);
    blocks.push(users.rows.length > 0 ? titled("Mean wait by user", users) : "No user is named.");
  }
  if (result.remedies) blocks.push(remediesText(result.remedies));
  blocks.push(...adviceBlocks(result));
  const origin = `Forestall ${version}, input ${inputHash.slice(0, 12)}, ${seedWords(result)}.`;
  const notes = noteSentences(result).map((note) => wrapped(note));
  return [...blocks, [...notes, paint("dim", origin)].join("\n")].join("\n\n");
}

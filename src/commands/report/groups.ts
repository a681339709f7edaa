import { NO_LABEL } from "../../core/dictionary.ts";
import type { TextColumn } from "../../core/history.ts";
import type { Books, ByOutcome } from "./books.ts";
import { Leaders } from "./leaders.ts";
import { OutcomeSums } from "./outcome-sums.ts";
import { type Totals, totalsOf, VERDICT_OF_CODE } from "./verdicts.ts";

export interface Group {
  /** Empty where the history does not say. */
  name: string;
  totals: Totals;
  byOutcome: ByOutcome;
}

export interface Breakdown {
  /** Those that lost most first; sizes in order of size. */
  groups: Group[];
  /** All the rest together, so that every breakdown adds up to the whole. */
  others?: Group & { count: number };
}

export type Dimension = "user" | "account" | "name" | "queue" | "size" | "cluster";

/** Small enough that what a group used only breaks ties in what it lost. */
const TIE_BREAK = 1e-9;

function groupAt(books: Books, sums: OutcomeSums, line: number, name: string): Group {
  const byOutcome = sums.byOutcome(line);
  return { name, totals: totalsOf(books, byOutcome), byOutcome };
}

function byLabel(books: Books, column: TextColumn, top: number): Breakdown | undefined {
  const { codes, labels } = column;
  if (labels.size <= 1) return undefined;
  const { length, outcome } = books.history;
  const factors = VERDICT_OF_CODE.map((verdict) =>
    verdict === "completed" || verdict === "unsettled" ? TIE_BREAK : 1,
  );
  const scores = new Float64Array(labels.size);
  for (let row = 0; row < length; row++) {
    scores[codes[row]] += (books.weight(row) + TIE_BREAK) * factors[outcome[row]];
  }
  const leaders = new Leaders<number>(top);
  let groupCount = 0;
  for (let code = 0; code < scores.length; code++) {
    if (scores[code] === 0) continue;
    groupCount++;
    leaders.offer(scores[code], code);
  }
  const listed = leaders.items();
  if (listed.every((code) => code === NO_LABEL) && groupCount <= 1) return undefined;

  const lineOf = new Int32Array(labels.size).fill(listed.length);
  for (const [line, code] of listed.entries()) lineOf[code] = line;
  const sums = new OutcomeSums(books, listed.length + 1);
  for (let row = 0; row < length; row++) sums.add(lineOf[codes[row]], row);
  const count = groupCount - listed.length;
  return {
    groups: listed.map((code, line) => groupAt(books, sums, line, labels.label(code))),
    ...(count > 0 && { others: { ...groupAt(books, sums, listed.length, ""), count } }),
  };
}

/** Each size class holds up to four times the CPUs of the one before. */
const SIZE_BOUNDS: readonly number[] = [1, 4, 16, 64, 256, 1024, 4096, 16384, 65536, Infinity];

function sizeName(line: number): string {
  if (line === SIZE_BOUNDS.length) return "";
  if (line === 0) return "up to 1 CPU";
  const [above, upTo] = [SIZE_BOUNDS[line - 1], SIZE_BOUNDS[line]];
  return upTo === Infinity ? `over ${above} CPUs` : `${above + 1} to ${upTo} CPUs`;
}

function bySize(books: Books): Breakdown | undefined {
  const { length, cpus } = books.history;
  const sums = new OutcomeSums(books, SIZE_BOUNDS.length + 1);
  for (let row = 0; row < length; row++) {
    let line = cpus[row] > 0 ? 0 : SIZE_BOUNDS.length;
    while (line < SIZE_BOUNDS.length && cpus[row] > SIZE_BOUNDS[line]) line++;
    sums.add(line, row);
  }
  const groups = [...SIZE_BOUNDS, NaN]
    .map((_, line) => groupAt(books, sums, line, sizeName(line)))
    .filter((group) => group.totals.all.attempts > 0);
  return groups.some((group) => group.name !== "") ? { groups } : undefined;
}

/** A dimension that the history does not have is left out. */
export function breakdownsOf(books: Books, top: number): Partial<Record<Dimension, Breakdown>> {
  const { user, account, name, queue, cluster } = books.history;
  return {
    user: byLabel(books, user, top),
    account: byLabel(books, account, top),
    name: byLabel(books, name, top),
    queue: byLabel(books, queue, top),
    size: bySize(books),
    cluster: cluster.labels.size > 2 ? byLabel(books, cluster, top) : undefined,
  };
}

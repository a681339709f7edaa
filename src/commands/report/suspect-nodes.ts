import { Dictionary } from "../../core/dictionary.ts";
import { type History, textAt } from "../../core/history.ts";
import type { Amount, Books } from "./books.ts";
import { binomialTail, faultChances, IS_FAULT, isTrial } from "./expected-failures.ts";
import type { Workloads } from "./workloads.ts";

export interface SuspectNode {
  node: string;
  attempts: number;
  failures: number;
  /** What the same jobs would have come to on the other nodes. */
  expectedFailures: number;
  /** The chance that luck alone makes any of the tested nodes look this bad. */
  chance: number;
  /** How many users, or accounts, its failures hit. */
  owners: number;
  firstFailure: number;
  lastFailure: number;
  /** The share of its failed attempts' hours that the jobs do not explain. */
  excess: Amount;
}

export interface NodeFindings {
  tested: number;
  suspects: SuspectNode[];
}

/** A suspect, with the failed rows that no earlier suspect answers for. */
export interface Blame {
  suspect: SuspectNode;
  rows: number[];
}

const FALSE_ALARM_CHANCE = 0.01;
/** With enough attempts any small difference is beyond chance, but not worth a drain. */
const LEAST_RATIO = 1.5;

/** The nodes of each attempt as numbers. Nodes of one name in two clusters are two nodes. */
class Placements {
  readonly names: Dictionary = new Dictionary();
  readonly #history: History;
  readonly #known: (number[] | undefined)[][];

  constructor(history: History) {
    this.#history = history;
    this.#known = Array.from({ length: history.cluster.labels.size }, () => []);
  }

  of(row: number): readonly number[] {
    const { cluster, nodes } = this.#history;
    const known = this.#known[cluster.codes[row]];
    if (known.length === 0) known.length = nodes.labels.size;
    known[nodes.codes[row]] ??= this.#split(row);
    return known[nodes.codes[row]] ?? [];
  }

  #split(row: number): number[] {
    const { cluster, nodes } = this.#history;
    const prefix = cluster.labels.size > 2 ? `${textAt(cluster, row)}/` : "";
    return textAt(nodes, row)
      .split(",")
      .map((name) => this.names.intern(prefix + name));
  }
}

interface Tally {
  attempts: number;
  failures: number;
  expected: number;
}

function tally(
  history: History,
  placements: Placements,
  trials: Uint8Array,
  chances: Float32Array,
): Map<number, Tally> {
  const tallies: (Tally | undefined)[] = [];
  for (let row = 0; row < history.length; row++) {
    if (trials[row] === 0) continue;
    for (const node of placements.of(row)) {
      tallies[node] ??= { attempts: 0, failures: 0, expected: 0 };
      tallies[node].attempts++;
      tallies[node].failures += IS_FAULT[history.outcome[row]];
      tallies[node].expected += chances[row];
    }
  }
  return new Map(tallies.flatMap((counts, node) => (counts ? [[node, counts]] : [])));
}

/** Nodes that fail more than the jobs that they ran explain. */
export function suspectNodesOf(
  books: Books,
  workloads: Workloads,
): { nodes: NodeFindings; blames: Blame[] } {
  const { history } = books;
  if (history.nodes.labels.size <= 1) return { nodes: { tested: 0, suspects: [] }, blames: [] };
  const placements = new Placements(history);
  const trials = new Uint8Array(history.length);
  for (let row = 0; row < history.length; row++) {
    trials[row] = history.nodes.codes[row] > 0 && isTrial(history.outcome[row]) ? 1 : 0;
  }

  // 1. Test each node against rates that include its own attempts, which favours the node.
  const tallies = tally(history, placements, trials, faultChances(books, workloads, trials));
  const unlikely = new Map<number, { chance: number; faultRows: number[]; expected: number }>();
  for (const [node, { attempts, failures, expected }] of tallies) {
    const chance = binomialTail(failures, attempts, expected / attempts) * tallies.size;
    if (chance < FALSE_ALARM_CHANCE) unlikely.set(node, { chance, faultRows: [], expected: 0 });
  }
  if (unlikely.size === 0) return { nodes: { tested: tallies.size, suspects: [] }, blames: [] };

  // 2. Measure those that stand out against the other nodes alone.
  const elsewhere = trials.map((isCounted, row) =>
    isCounted && !placements.of(row).some((node) => unlikely.has(node)) ? 1 : 0,
  );
  const chances = faultChances(books, workloads, elsewhere);
  for (let row = 0; row < history.length; row++) {
    if (trials[row] === elsewhere[row]) continue;
    for (const found of placements.of(row).map((node) => unlikely.get(node))) {
      if (found) found.expected += chances[row];
      if (IS_FAULT[history.outcome[row]]) found?.faultRows.push(row);
    }
  }

  // 3. A failure that spans two suspects is put down to the worse.
  const blamed = new Set<number>();
  const blames = [...unlikely]
    .filter(([, { faultRows, expected }]) => faultRows.length >= LEAST_RATIO * expected)
    .sort(([, one], [, other]) => one.chance - other.chance)
    .map(([node, { chance, faultRows, expected }]): Blame => {
      const rows = faultRows.filter((row) => !blamed.has(row));
      for (const row of rows) blamed.add(row);
      const ends = Float64Array.from(faultRows, (row) => history.end[row]).sort();
      const suspect = {
        node: placements.names.label(node),
        attempts: tallies.get(node)?.attempts ?? 0,
        failures: faultRows.length,
        expectedFailures: expected,
        chance,
        owners: new Set(faultRows.map((row) => workloads.owner.codes[row])).size,
        firstFailure: ends[0],
        lastFailure: ends.findLast(Number.isFinite) ?? NaN,
        excess: books.amountOf(rows, (row) => 1 - chances[row]),
      };
      return { suspect, rows };
    });
  return { nodes: { tested: tallies.size, suspects: blames.map((one) => one.suspect) }, blames };
}

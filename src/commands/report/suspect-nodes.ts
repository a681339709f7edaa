import { Dictionary } from "../../core/dictionary.ts";
import { type History, textAt } from "../../core/history.ts";
import type { Amount, Books } from "./books.ts";
import { Bystanders, episodeCount } from "./common-causes.ts";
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
/** However well its siblings did, no job is trusted to fail less often than this. */
const LEAST_CHANCE = 0.01;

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

/** The chance that luck alone gives any of `nodeCount` nodes so many failures. */
const luck = (failures: number, attempts: number, expected: number, nodeCount: number): number =>
  binomialTail(failures, attempts, Math.max(LEAST_CHANCE, expected / attempts)) * nodeCount;

/** The nodes that stand out at first sight, each with its attempts, and how many were tested. */
function screen(
  history: History,
  placements: Placements,
  trials: Uint8Array,
  chances: Float32Array,
): { rowsByNode: Map<number, number[]>; tested: number } {
  const tallies = new Map<number, { attempts: number; failures: number; expected: number }>();
  for (let row = 0; row < history.length; row++) {
    if (trials[row] === 0) continue;
    for (const node of placements.of(row)) {
      const tally = tallies.get(node) ?? { attempts: 0, failures: 0, expected: 0 };
      if (tally.attempts++ === 0) tallies.set(node, tally);
      tally.failures += IS_FAULT[history.outcome[row]];
      tally.expected += chances[row];
    }
  }
  const rowsByNode = new Map<number, number[]>();
  for (const [node, { attempts, failures, expected }] of tallies) {
    if (luck(failures, attempts, expected, tallies.size) < FALSE_ALARM_CHANCE)
      rowsByNode.set(node, []);
  }
  for (let row = 0; row < history.length && rowsByNode.size > 0; row++) {
    if (trials[row] === 1) for (const node of placements.of(row)) rowsByNode.get(node)?.push(row);
  }
  return { rowsByNode, tested: tallies.size };
}

const sumOver = (rows: readonly number[], of: (row: number) => number): number =>
  rows.reduce((sum, row) => sum + of(row), 0);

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
  const chances = faultChances(books, workloads, trials);
  const { rowsByNode, tested } = screen(history, placements, trials, chances);

  // 2. Test those that stand out again, allowing for common causes.
  const bystanders = new Bystanders(
    history,
    workloads.owner.codes,
    trials,
    [...rowsByNode.values()].flat(),
  );
  const unlikely = [...rowsByNode]
    .map(([node, rows]) => {
      const faultRows = rows.filter((row) => IS_FAULT[history.outcome[row]]);
      const episodes = episodeCount(history, faultRows);
      const attempts = rows.length - faultRows.length + episodes;
      const meanChance = sumOver(rows, (row) => bystanders.raised(row, chances[row])) / rows.length;
      return {
        node,
        rows,
        faultRows,
        chance: luck(episodes, attempts, meanChance * attempts, tested),
      };
    })
    .filter(({ chance }) => chance < FALSE_ALARM_CHANCE)
    .sort((one, other) => one.chance - other.chance);
  if (unlikely.length === 0) return { nodes: { tested, suspects: [] }, blames: [] };

  // 3. Measure the rest against the other nodes alone. A failure that spans two goes to the worse.
  for (const { rows } of unlikely) for (const row of rows) trials[row] = 0;
  const elsewhere = faultChances(books, workloads, trials);
  const blamed = new Set<number>();
  const blames = unlikely.flatMap(({ node, rows: allRows, faultRows, chance }): Blame[] => {
    const expectedFailures = sumOver(allRows, (row) => elsewhere[row]);
    if (faultRows.length < LEAST_RATIO * expectedFailures) return [];
    const rows = faultRows.filter((row) => !blamed.has(row));
    for (const row of rows) blamed.add(row);
    const ends = Float64Array.from(faultRows, (row) => history.end[row]).sort();
    const suspect = {
      node: placements.names.label(node),
      attempts: allRows.length,
      failures: faultRows.length,
      expectedFailures,
      chance,
      owners: new Set(faultRows.map((row) => workloads.owner.codes[row])).size,
      firstFailure: ends[0],
      lastFailure: ends.findLast(Number.isFinite) ?? NaN,
      excess: books.amountOf(rows, (row) => 1 - elsewhere[row]),
    };
    return [{ suspect, rows }];
  });
  return { nodes: { tested, suspects: blames.map((one) => one.suspect) }, blames };
}

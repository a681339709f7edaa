// Failures that share a cause, such as a file server or a full quota, say nothing against a node.
import type { History } from "../../core/history.ts";
import { MINUTE } from "../../core/units.ts";
import { IS_FAULT, PRIOR_ATTEMPTS } from "./expected-failures.ts";

const TOGETHER_SECONDS = MINUTE;
const MOMENT_SECONDS = 5 * MINUTE;

/** How many separate times a node failed. Jobs that ran side by side and died together are one. */
export function episodeCount({ start, end }: History, faultRows: readonly number[]): number {
  let [count, lastEnd] = [0, -Infinity];
  for (const row of faultRows.toSorted((one, other) => end[one] - end[other])) {
    if (start[row] < lastEnd && end[row] - lastEnd <= TOGETHER_SECONDS) continue;
    count++;
    lastEnd = end[row];
  }
  return count;
}

/**
 * How the same owner's jobs fared on the other nodes in the same few minutes. When they fail
 * everywhere, the node that is quickest to take the next one fails most.
 */
export class Bystanders {
  readonly #history: History;
  readonly #owners: Int32Array;
  /** By owner, by moment, and by the code of a list of nodes. */
  readonly #tallies = new Map<number, Map<number, Map<number, [trials: number, faults: number]>>>();

  /** It can answer for `rows`, from the attempts for which `trials` is 1. */
  constructor(history: History, owners: Int32Array, trials: Uint8Array, rows: readonly number[]) {
    this.#history = history;
    this.#owners = owners;
    for (const row of rows) {
      const byMoment = this.#tallies.get(owners[row]) ?? new Map();
      this.#tallies.set(owners[row], byMoment);
      if (Number.isFinite(history.end[row])) byMoment.set(this.#momentOf(row), new Map());
    }
    for (let row = 0; row < history.length; row++) {
      const byNode = trials[row] === 1 ? this.#around(row) : undefined;
      if (byNode === undefined) continue;
      const [count, faults] = byNode.get(history.nodes.codes[row]) ?? [0, 0];
      byNode.set(history.nodes.codes[row], [count + 1, faults + IS_FAULT[history.outcome[row]]]);
    }
  }

  /**
   * The chance of a fault, raised where the others had more. Each node has one say, but for the
   * worst, which may be bad itself.
   */
  raised(row: number, chance: number): number {
    let [nodeCount, rates, worstRate] = [0, 0, 0];
    for (const [node, [count, faults]] of this.#around(row) ?? []) {
      if (node === this.#history.nodes.codes[row]) continue;
      nodeCount++;
      rates += faults / count;
      worstRate = Math.max(worstRate, faults / count);
    }
    if (nodeCount < 2) return chance;
    const says = PRIOR_ATTEMPTS + nodeCount - 1;
    return Math.max(chance, (PRIOR_ATTEMPTS * chance + rates - worstRate) / says);
  }

  #momentOf(row: number): number {
    return Math.floor(this.#history.end[row] / MOMENT_SECONDS);
  }

  #around(row: number): Map<number, [number, number]> | undefined {
    return this.#tallies.get(this.#owners[row])?.get(this.#momentOf(row));
  }
}

import { abbreviate } from "../../core/abbreviate.ts";
import { type History, type TextColumn, textAt } from "../../core/history.ts";
import { rowsByMoment } from "../../history/order.ts";
import { countInWords } from "./proposal.ts";

/** Similar jobs: those of one owner under one name. A part that is not known is left out. */
export interface Workload {
  user?: string;
  /** The owner, in a history with no users. */
  account?: string;
  /** The owner, in a history with no accounts either. */
  queue?: string;
  name?: string;
}

const NAME_LENGTH = 40;
const OWNER_LENGTH = 20;
const EXAMPLE_COUNT = 3;

/** A counting sort, which keeps the order of equals. */
function sortedBy({ codes, labels }: TextColumn, rows: Int32Array): Int32Array {
  if (labels.size <= 1) return rows;
  const next = new Int32Array(labels.size + 1);
  for (let row = 0; row < rows.length; row++) next[codes[row] + 1]++;
  for (let code = 1; code < next.length; code++) next[code] += next[code - 1];
  const sorted = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) sorted[next[codes[rows[at]]]++] = rows[at];
  return sorted;
}

/** A history's rows, gathered by owner, then by name, then in order of submission. */
export class Workloads {
  readonly count: number;
  readonly order: Int32Array;
  /** All rows in order of submission alone. */
  readonly byTime: Int32Array;
  /** Each workload's first place in `order`, and then the end. */
  readonly starts: Int32Array;
  /** The workload of each row. */
  readonly ofRow: Int32Array;
  readonly owner: TextColumn;
  readonly #ownerKind: "user" | "account" | "queue";
  readonly #history: History;

  constructor(history: History) {
    this.#history = history;
    this.#ownerKind =
      (["user", "account"] as const).find((kind) => history[kind].labels.size > 1) ?? "queue";
    this.owner = history[this.#ownerKind];
    this.byTime = rowsByMoment(history);
    this.order = sortedBy(this.owner, sortedBy(history.name, this.byTime));
    this.ofRow = new Int32Array(history.length);

    const starts = new Int32Array(history.length + 1);
    let [count, owner, name] = [0, -1, -1];
    for (let at = 0; at < history.length; at++) {
      const row = this.order[at];
      if (this.owner.codes[row] !== owner || history.name.codes[row] !== name) {
        owner = this.owner.codes[row];
        name = history.name.codes[row];
        starts[count++] = at;
      }
      this.ofRow[row] = count - 1;
    }
    starts[count] = history.length;
    this.count = count;
    this.starts = starts.slice(0, count + 1);
  }

  rows(workload: number): Int32Array {
    return this.order.subarray(this.starts[workload], this.starts[workload + 1]);
  }

  /** For each owner, its first workload and the one after its last. */
  *ownerRanges(): Generator<[first: number, end: number]> {
    const ownerOf = (workload: number): number =>
      this.owner.codes[this.order[this.starts[workload]]];
    for (let first = 0, end = 1; end <= this.count; end++) {
      if (end < this.count && ownerOf(end) === ownerOf(first)) continue;
      yield [first, end];
      first = end;
    }
  }

  /** `They go by 12 names, the latest "align-7".` */
  namesInWords(rows: readonly number[]): string {
    const { name } = this.#history;
    const count = new Set(rows.map((row) => name.codes[row])).size;
    const latest = abbreviate(textAt(name, rows[rows.length - 1]), NAME_LENGTH);
    return `They go by ${countInWords(count)} names, the latest "${latest}".`;
  }

  describe(workload: number): Workload {
    const row = this.order[this.starts[workload]];
    const [owner, name] = [textAt(this.owner, row), textAt(this.#history.name, row)];
    return { ...(owner !== "" && { [this.#ownerKind]: owner }), ...(name !== "" && { name }) };
  }
}

/** `"align" (user ada)`, `the jobs of user ada`, or `the jobs`. */
export function workloadInWords({ name, ...rest }: Workload): string {
  const [owner] = Object.entries(rest).map(
    ([kind, who]) => `${kind} ${abbreviate(who, OWNER_LENGTH)}`,
  );
  if (name === undefined)
    return owner === undefined
      ? "the jobs"
      : `the jobs ${rest.queue === undefined ? "of" : "in"} ${owner}`;
  const shown = `"${abbreviate(name, NAME_LENGTH)}"`;
  return owner === undefined ? shown : `${shown} (${owner})`;
}

/** The ids of the latest few jobs among `rows`, for the reader to look up. */
export function exampleJobs(history: History, rows: readonly number[]): string[] {
  const ids = rows.slice(-EXAMPLE_COUNT).map((row) => textAt(history.job, row));
  return [...new Set(ids)].filter((id) => id !== "");
}

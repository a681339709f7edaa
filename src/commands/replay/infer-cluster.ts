import { InputError } from "../../core/errors.ts";
import { type History, textAt } from "../../core/history.ts";
import type { NodeSpec, Resources } from "../../core/nodes.ts";
import { type CapacityOptions, nodesFrom } from "../capacity.ts";

/** With fewer of the jobs' nodes on record than this, the nodes' sizes would come out too small. */
const LEAST_PLACED_SHARE = 0.9;

export interface Site {
  readonly nodes: readonly NodeSpec[];
  /**
   * `given` by flags or a file; `stated` by the history itself; or inferred from the most that was
   * ever in use at once, `by-node` or as a `peak` over all jobs.
   */
  readonly source: "given" | "stated" | "by-node" | "peak";
}

/** Some rows, and the share of each that counts towards one node or towards the pool. */
interface Load {
  readonly rows: number[];
  readonly shares: number[];
}

const hasRun = ({ start, end }: History, row: number): boolean => end[row] >= start[row];

/** The most of each resource that these rows held at once. Memory that none names is not counted. */
function peakOf(history: History, { rows, shares }: Load): Resources {
  const orderBy = (times: Float64Array): number[] =>
    Array.from(rows.keys()).sort((one, other) => times[rows[one]] - times[rows[other]]);
  const [byStart, byEnd] = [orderBy(history.start), orderBy(history.end)];
  const peak = (amounts: Float64Array, unnamed: number): number => {
    const amountAt = (index: number): number => (amounts[rows[index]] || unnamed) * shares[index];
    let [held, most, ended] = [0, 0, 0];
    for (const index of byStart) {
      const now = history.start[rows[index]];
      held += amountAt(index);
      while (ended < rows.length && history.end[rows[byEnd[ended]]] <= now) {
        held -= amountAt(byEnd[ended++]);
      }
      most = Math.max(most, held, amountAt(index));
    }
    return Math.ceil(most * (1 - 1e-12));
  };
  return {
    cpus: peak(history.cpus, 1),
    memoryBytes: peak(history.memoryBytes, 0) || Infinity,
    gpus: peak(history.gpus, 0),
  };
}

/** The load of each named node, or nothing if the history names too few. */
function loadsByNode(history: History): Map<string, Load> | undefined {
  const loads = new Map<string, Load>();
  if (history.nodes.labels.size <= 1) return undefined;
  let [ran, placed] = [0, 0];
  for (let row = 0; row < history.length; row++) {
    if (!hasRun(history, row)) continue;
    ran++;
    if (history.nodes.codes[row] === 0) continue;
    placed++;
    const names = textAt(history.nodes, row).split(",");
    for (const name of names) {
      const load = loads.get(name) ?? { rows: [], shares: [] };
      loads.set(name, load);
      load.rows.push(row);
      load.shares.push(1 / names.length);
    }
  }
  return loads.size > 1 && placed >= LEAST_PLACED_SHARE * ran ? loads : undefined;
}

/** A node is in each partition whose jobs it ran. */
function nodesOf(history: History, loads: Map<string, Load>): NodeSpec[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return Array.from(loads, ([name, load]) => {
    const queues = new Set(load.rows.map((row) => history.queue.codes[row]));
    queues.delete(0);
    const partitions = Array.from(queues, (code) => history.queue.labels.label(code));
    return { name, ...peakOf(history, load), partitions };
  }).sort((one, other) => compare(one.name, other.name));
}

function peakCpus(history: History): number {
  const rows = Array.from(history.start.keys()).filter((row) => hasRun(history, row));
  if (rows.length > 0) return peakOf(history, { rows, shares: rows.map(() => 1) }).cpus;
  throw new InputError(
    "This history says neither how large its cluster was nor when its jobs ran. " +
      "Give --cpus or --cluster.",
  );
}

/** The cluster to replay on: the one that the user describes, or else the history's own. */
export async function siteOf(history: History, options: CapacityOptions): Promise<Site> {
  if (options.cluster !== undefined) {
    return { nodes: await nodesFrom(options, []), source: "given" };
  }
  const isGiven = (options.cpus ?? options.memoryBytes ?? options.gpus) !== undefined;
  const loads = isGiven ? undefined : loadsByNode(history);
  if (loads) return { nodes: nodesOf(history, loads), source: "by-node" };

  const { capacity } = history;
  const pool: NodeSpec = {
    name: "pool",
    cpus: options.cpus ?? capacity.cpus ?? peakCpus(history),
    memoryBytes: capacity.memoryBytes ?? Infinity,
    gpus: capacity.gpus ?? Infinity,
  };
  const inferred = capacity.cpus === undefined ? "peak" : "stated";
  return { nodes: await nodesFrom(options, [pool]), source: isGiven ? "given" : inferred };
}

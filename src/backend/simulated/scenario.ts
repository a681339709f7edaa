import { InputError } from "../../core/errors.ts";
import type { NodeSpec } from "../../core/nodes.ts";

/** A stretch of time for which one node of a fault trace was down, on the trace's own clock. */
export interface Outage {
  /** From 0, in the trace's own numbering. */
  readonly node: number;
  readonly fromSeconds: number;
  readonly untilSeconds: number;
}

export interface FaultTrace {
  /** How many nodes were watched, those that never failed included. */
  readonly nodeCount: number;
  readonly spanSeconds: number;
  /** In order of their beginning. */
  readonly outages: readonly Outage[];
}

/** How a cluster's reports go astray. */
export interface ReportFaults {
  /** Each is late by up to this long. */
  readonly lateSeconds?: number;
  /** The shares of starts and ends that are reported twice, and of starts that never are. */
  readonly twiceShare?: number;
  readonly neverShare?: number;
}

/** How a replay departs from its history. It is plain data, and what is left out is as recorded. */
export interface Scenario {
  /** Jobs arrive this many times as fast. */
  readonly load?: number;
  /** The cluster is cut into this many equal nodes, over which jobs spread as they must. */
  readonly nodeCount?: number;
  /** One node's mean time between crashes, and its mean time to repair. */
  readonly crashEverySeconds?: number;
  readonly repairSeconds?: number;
  readonly faultTrace?: FaultTrace;
  /** The share of nodes that stay up but fail whatever runs on them, and a spell's mean length. */
  readonly badNodeShare?: number;
  readonly badSpellSeconds?: number;
  /** An attempt's mean running time before someone else takes its place. */
  readonly preemptEverySeconds?: number;
  /** The shares of groups of similar jobs that ask for too little memory, and too little time. */
  readonly undersizedShare?: number;
  readonly shortLimitShare?: number;
  /** The shares of jobs that may be replicated, that save checkpoints, and that are urgent. */
  readonly idempotentShare?: number;
  readonly checkpointShare?: number;
  readonly urgentShare?: number;
  readonly checkpointEverySeconds?: number;
  /** The share of its work that an interrupted job keeps without checkpoints of its own. */
  readonly survivingShare?: number;
  /** The cluster has a queue of its own and places jobs, so policies only release them. */
  readonly clusterPlaces?: boolean;
  readonly reports?: ReportFaults;
}

/** Refuses settings that mean nothing, or under which a replay would never end. */
export function checkScenario(scenario: Scenario): void {
  for (const [name, value] of Object.entries(scenario)) {
    if (typeof value !== "number") continue;
    const isShare = name.endsWith("Share");
    const isWhole = name !== "nodeCount" || Number.isInteger(value);
    if (isShare ? value >= 0 && value <= 1 : value > 0 && value < Infinity && isWhole) continue;
    const range = isShare ? "from 0 to 1" : "above 0";
    throw new InputError(`The scenario's ${name} is ${value}. Give a number ${range}.`);
  }
  if (scenario.badNodeShare === 1) {
    throw new InputError("With every node bad, no job could complete. Lower --bad-nodes.");
  }
}

/** Whether another seed could give another result, whatever the history. */
export function isDrawn(scenario: Scenario): boolean {
  const { undersizedShare, shortLimitShare, urgentShare, preemptEverySeconds, reports } = scenario;
  const isMixed = (share: number = 0): boolean => share > 0 && share < 1;
  return (
    hasNodeFaults(scenario) ||
    Boolean(undersizedShare || shortLimitShare || preemptEverySeconds || reports) ||
    urgentShare !== undefined ||
    isMixed(scenario.idempotentShare) ||
    isMixed(scenario.checkpointShare)
  );
}

export function hasNodeFaults(scenario: Scenario): boolean {
  return Boolean(scenario.crashEverySeconds || scenario.faultTrace || scenario.badNodeShare);
}

/** A pool has no nodes to fail, so under node faults it is cut into at most this many. */
const MOST_NODES_OF_A_POOL = 64;

/** The cluster that a scenario runs on, and the scenario with its node count made plain. */
export function stage(
  given: Scenario,
  nodes: readonly NodeSpec[],
): [Scenario, readonly NodeSpec[]] {
  const total = (resource: "cpus" | "memoryBytes" | "gpus"): number =>
    nodes.reduce((sum, node) => sum + node[resource], 0);
  const mustCut = nodes.length === 1 && hasNodeFaults(given);
  const nodeCount = given.nodeCount ?? (mustCut ? evenCut(total("cpus")) : undefined);
  if (nodeCount === undefined) return [given, nodes];
  const equalNodes = Array.from({ length: nodeCount }, (_, node) => ({
    name: `node${node + 1}`,
    cpus: total("cpus") / nodeCount,
    memoryBytes: total("memoryBytes") / nodeCount,
    gpus: total("gpus") / nodeCount,
  }));
  return [{ ...given, nodeCount }, equalNodes];
}

/** The most nodes that get whole CPUs each, unless that leaves hardly any. */
function evenCut(cpus: number): number {
  const most = Math.max(1, Math.min(MOST_NODES_OF_A_POOL, Math.floor(cpus)));
  for (let count = most; count > most / 4; count--) if (cpus % count === 0) return count;
  return most;
}

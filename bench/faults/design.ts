// The traces, clusters and scenarios of the fault benchmark. One set of fault rates serves all.
import type { Scenario } from "../../src/backend/simulated/scenario.ts";
import { loadHistory } from "../../src/commands/load-history.ts";
import { loadRemedy, loadSchedule } from "../../src/commands/policies.ts";
import { Simulation, type SimulationSettings } from "../../src/commands/replay/simulate.ts";
import type { History } from "../../src/core/history.ts";
import type { NodeSpec } from "../../src/core/nodes.ts";
import { DAY } from "../../src/core/units.ts";
import { createForecaster } from "../../src/forecast/forecasters.ts";
import { selectRows } from "../../src/history/combine.ts";
import { sharedPath } from "../measure.ts";

const CRASHES: Scenario = { crashEverySeconds: 30 * DAY };
const BAD_NODES: Scenario = { badNodeShare: 0.03 };
const LITTLE_MEMORY: Scenario = { undersizedShare: 0.2 };
const LITTLE_TIME: Scenario = { shortLimitShare: 0.1 };

export const SCENARIOS: Readonly<Record<string, Scenario>> = {
  "no faults": {},
  crashes: CRASHES,
  "bad nodes": BAD_NODES,
  "too little memory": LITTLE_MEMORY,
  "too little time": LITTLE_TIME,
  everything: {
    ...{ ...CRASHES, ...BAD_NODES, ...LITTLE_MEMORY, ...LITTLE_TIME },
    ...{ idempotentShare: 0.5, urgentShare: 0.1 },
  },
};

export interface Trace {
  readonly name: string;
  readonly files: readonly string[];
  readonly nodeCount: number;
  readonly cpusPerNode: number;
  /** The rows that are replayed. The remedy was developed on the rows before them. */
  readonly rows?: readonly [number, number];
}

export const TRACES: readonly Trace[] = [
  {
    name: "LANL CM5",
    files: ["swf/LANL-CM5-1994-4.1-cln.swf.gz"],
    ...{ nodeCount: 32, cpusPerNode: 32, rows: [40_000, 60_000] },
  },
  {
    name: "MetaCentrum",
    files: ["swf/METACENTRUM-2009-2.swf.gz"],
    ...{ nodeCount: 51, cpusPerNode: 16, rows: [40_000, 60_000] },
  },
  {
    name: "Nextflow",
    files: ["eager", "methylseq", "rnaseq"].map((name) => `nextflow/${name}.csv.gz`),
    ...{ nodeCount: 16, cpusPerNode: 32 },
  },
];

export async function historyOf({ files, rows }: Trace, isEarly = false): Promise<History> {
  const { history } = await loadHistory(files.map((file) => sharedPath(`traces/${file}`)));
  if (rows === undefined) return history;
  const length = rows[1] - rows[0];
  const first = isEarly ? rows[0] - length : rows[0];
  return selectRows(
    history,
    Int32Array.from({ length }, (_, at) => first + at),
  );
}

export function equalNodes(count: number, cpus: number): NodeSpec[] {
  const resources = { cpus, memoryBytes: Infinity, gpus: 0 };
  return Array.from({ length: count }, (_, node) => ({ name: `node${node + 1}`, ...resources }));
}

type Given = Omit<SimulationSettings, "forecaster" | "schedule" | "remedy">;

/** A simulation that has yet to run, by the names that the command line takes. */
export async function simulationOf(
  {
    schedule = "easy",
    remedy,
    model = "last",
  }: { schedule?: string; remedy: string; model?: string },
  given: Given,
): Promise<Simulation> {
  return new Simulation({
    ...given,
    schedule: await loadSchedule(schedule),
    remedy: await loadRemedy(remedy),
    forecaster: createForecaster(model, { seed: given.seed }),
  });
}

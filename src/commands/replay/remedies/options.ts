import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseFaultTrace } from "../../../backend/simulated/fault-trace.ts";
import { checkScenario, type Scenario } from "../../../backend/simulated/scenario.ts";
import { syntheticWorkload, WORKLOAD_NAMES } from "../../../backend/simulated/synthetic.ts";
import { InputError } from "../../../core/errors.ts";
import type { History } from "../../../core/history.ts";
import { chooseName } from "../../../core/suggest.ts";
import { formatSize, MIB } from "../../../core/units.ts";
import type { BudgetLimit } from "../../../engine/budget.ts";
import type { Rates } from "../../rates.ts";

const SYNTHETIC = "synthetic:";
const USUAL_SYNTHETIC_JOBS = 10_000;
const MOST_SYNTHETIC_JOBS = 10_000_000;
const MOST_FAULT_TRACE_BYTES = 256 * MIB;

export interface RemedyOptions {
  readonly scenario?: Scenario;
  /** A file of node outages, and how many nodes it watched if it names only those that failed. */
  readonly faultTrace?: string;
  readonly faultTraceNodes?: number;
  readonly budget?: BudgetLimit;
  readonly rates?: Rates;
}

/** Google publishes its machine events as a folder of one file. */
function fileAt(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new InputError(`${path}: there is no such fault trace.`);
  if (!stats.isDirectory()) return path;
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  if (names.length === 1) return join(path, names[0]);
  throw new InputError(`${path} is a folder. Name the one file in it that is the fault trace.`);
}

async function readText(path: string): Promise<string> {
  const { openInput } = await import("../../../history/input/open.ts");
  const input = await openInput(path);
  const blocks: Buffer[] = [];
  let bytes = 0;
  await input.scan((block) => {
    bytes += block.length;
    if (bytes > MOST_FAULT_TRACE_BYTES) {
      throw new InputError(
        `${path}: a fault trace may be ${formatSize(MOST_FAULT_TRACE_BYTES)} at most.`,
      );
    }
    blocks.push(Buffer.from(block));
    return block.length;
  });
  return Buffer.concat(blocks).toString();
}

/** The scenario that the options describe, checked, and with its fault trace read. */
export async function scenarioOf(options: RemedyOptions): Promise<Scenario> {
  let { scenario = {} } = options;
  if (options.faultTrace !== undefined) {
    const path = fileAt(options.faultTrace);
    const faultTrace = parseFaultTrace(path, await readText(path), options.faultTraceNodes);
    scenario = { ...scenario, faultTrace };
  }
  checkScenario(scenario);
  return scenario;
}

/** The workload that `synthetic:NAME[:JOBS]` stands for, if that is what the paths are. */
export function syntheticHistory(paths: readonly string[], seed: number): History | undefined {
  const path = paths.find((candidate) => candidate.startsWith(SYNTHETIC));
  if (path === undefined) return undefined;
  if (paths.length > 1) throw new InputError(`${path} cannot be joined with another history.`);
  const [name, ...rest] = path.slice(SYNTHETIC.length).split(":");
  const jobs = rest.length === 0 ? USUAL_SYNTHETIC_JOBS : Number(rest.join(":"));
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_SYNTHETIC_JOBS) {
    throw new InputError(
      `${path}: give 1 to ${MOST_SYNTHETIC_JOBS} jobs, as in ${SYNTHETIC}sweeps:5000.`,
    );
  }
  return syntheticWorkload(chooseName("synthetic workload", name, WORKLOAD_NAMES), jobs, seed);
}

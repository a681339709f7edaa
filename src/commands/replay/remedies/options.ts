import { checkScenario, type Scenario } from "../../../backend/simulated/scenario.ts";
import { syntheticWorkload, WORKLOAD_NAMES } from "../../../backend/simulated/synthetic.ts";
import { InputError } from "../../../core/errors.ts";
import type { History } from "../../../core/history.ts";
import { chooseName } from "../../../core/suggest.ts";
import type { BudgetLimit } from "../../../engine/budget.ts";
import type { Rates } from "../../rates.ts";

const SYNTHETIC = "synthetic:";
const USUAL_SYNTHETIC_JOBS = 10_000;
const MOST_SYNTHETIC_JOBS = 10_000_000;

export interface RemedyOptions {
  readonly scenario?: Scenario;
  /** A file of node outages, and how many nodes it watched if it names only those that failed. */
  readonly faultTrace?: string;
  readonly faultTraceNodes?: number;
  readonly budget?: BudgetLimit;
  readonly rates?: Rates;
}

/** The scenario that the options describe, checked, and with its fault trace read. */
export async function scenarioOf(options: RemedyOptions): Promise<Scenario> {
  let { scenario = {} } = options;
  if (options.faultTrace !== undefined) {
    const { readFaultTrace } = await import("./fault-file.ts");
    const faultTrace = await readFaultTrace(options.faultTrace, options.faultTraceNodes);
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

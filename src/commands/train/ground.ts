import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { Random } from "../../core/random.ts";
import { chooseName } from "../../core/suggest.ts";
import type { CapacityOptions } from "../capacity.ts";
import { type HistoryOptions, loadHistory, type Reading, saveAttempts } from "../load-history.ts";
import { siteOf } from "../replay/infer-cluster.ts";
import { type Moment, periodOf } from "../replay/period.ts";
import { Environment } from "./environment.ts";
import { PRESETS, type PresetName } from "./presets.ts";
import { Stretches } from "./stretches.ts";
import { deepRmWorkload, scaledWorkload, type WorkloadOptions } from "./workloads.ts";

export interface GroundOptions extends HistoryOptions, CapacityOptions, WorkloadOptions {
  /** Files and folders, or a table that is already in memory. */
  readonly history?: readonly string[] | History;
  /** One of the paper's: `deeprm`, which takes no history, or `scaled`, which is made from one. */
  readonly workload?: string;
  /** Where to write that workload. */
  readonly attempts?: string;
  /** Only the jobs that arrived in this period are used. */
  readonly from?: Moment;
  readonly to?: Moment;
  /** `default` or `paper`. */
  readonly preset?: string;
}

/** The jobs and the cluster on which an agent is to learn. */
export interface Ground {
  readonly stretches: Stretches;
  readonly nodes: readonly NodeSpec[];
  readonly preset: PresetName;
  readonly reading?: Reading;
}

/** Long enough that forecasts, which start from nothing in each episode, are mostly informed. */
export const EPISODE_JOBS = 10_000;

async function jobsOf(options: GroundOptions): Promise<{ history: History; reading?: Reading }> {
  const { history: given = [], workload, rate, episodes, attempts } = options;
  if (workload === undefined) {
    if ((rate ?? episodes ?? attempts) !== undefined) {
      throw new InputError("--rate, --episodes and --attempts describe a --workload. Name one.");
    }
  } else if (chooseName("workload", workload, ["deeprm", "scaled"]) === "deeprm") {
    if (given.length === 0) return { history: deepRmWorkload(options) };
    throw new InputError("--workload deeprm makes its own jobs. Leave out the history.");
  }
  const loaded = "outcome" in given ? { history: given } : await loadHistory(given, options);
  return workload ? { ...loaded, history: scaledWorkload(loaded.history, options) } : loaded;
}

export async function groundOf(options: GroundOptions): Promise<Ground> {
  const preset = chooseName(
    "preset",
    options.preset ?? "default",
    Object.keys(PRESETS) as PresetName[],
  );
  const { history, reading } = await jobsOf(options);
  if (options.attempts !== undefined) await saveAttempts(history, options.attempts);
  const stretches = Stretches.of(history, periodOf(history, options.from, options.to));
  if (stretches.jobs === 0) {
    throw new InputError("There is no job to learn from: none in this period ran to an end.");
  }
  return { stretches, nodes: (await siteOf(history, options)).nodes, preset, reading };
}

export interface EnvironmentOptions extends GroundOptions {
  /** An episode is this many jobs in a row, from a random place; 10,000 by default. */
  readonly episodeJobs?: number;
}

/** A history as a task for reinforcement learning, with `reset` and `step`. */
export async function openEnvironment(options: EnvironmentOptions): Promise<Environment> {
  const { episodeJobs = EPISODE_JOBS, seed = 1 } = options;
  if (!(Number.isInteger(episodeJobs) && episodeJobs >= 1)) {
    throw new InputError("episodeJobs: give a whole number, 1 or more.");
  }
  const { stretches, nodes, preset } = await groundOf(options);
  const [scales, random] = [stretches.scales(), new Random(seed)];
  return new Environment({
    stretches,
    nodes,
    preset: PRESETS[preset],
    scales,
    episodeJobs,
    random,
  });
}

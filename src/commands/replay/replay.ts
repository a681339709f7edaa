import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import { DEFAULT_SCHEDULE } from "../../schedule/schedules.ts";
import type { CapacityOptions } from "../capacity.ts";
import {
  checkAttemptsPath,
  type HistoryOptions,
  loadHistory,
  type Reading,
  saveAttempts,
} from "../load-history.ts";
import { checkParameters, loadRemedy, loadSchedule } from "../policies.ts";
import { recordsWaits } from "./fidelity.ts";
import { siteOf } from "./infer-cluster.ts";
import { type Moment, periodOf } from "./period.ts";
import { hashOf, packageVersion } from "./provenance.ts";
import { BASELINE, recommend } from "./recommendation.ts";
import {
  compareRemedies,
  type RemedyOptions,
  scenarioOf,
  syntheticHistory,
} from "./remedies/index.ts";
import type { ReplayResult } from "./result.ts";
import { clusterSummary, notesOn, policyResult, scenarioSummary } from "./summary.ts";
import type { Study, TrialPlan } from "./trial.ts";
import { runTrials } from "./trials.ts";

const MOST_TRIALS = 10_000;

export interface ReplayOptions extends HistoryOptions, CapacityOptions, RemedyOptions {
  /** Files and folders, or a table that is already in memory. */
  readonly history: readonly string[] | History;
  /** Names or files. Every schedule is tried with every remedy. */
  readonly schedules?: readonly string[];
  readonly remedies?: readonly string[];
  readonly parameters?: Readonly<Record<string, string>>;
  readonly agent?: string;
  readonly model?: string;
  /** The first seed, and how many to run. */
  readonly seed?: number;
  readonly seeds?: number;
  /** Every job is replayed, but only those that arrived in this period are scored. */
  readonly from?: Moment;
  readonly to?: Moment;
  /** Where to write the attempts of the first schedule, remedy and seed. */
  readonly attempts?: string;
  /** Whether to record the cluster over time, for a page. */
  readonly timeline?: boolean;
}

type Pair = Omit<TrialPlan, "seed">;

/** The pairs asked for, once each name is known to load. */
async function pairsOf(options: ReplayOptions): Promise<Pair[]> {
  const schedules = [...new Set(options.schedules ?? [DEFAULT_SCHEDULE])];
  const remedies = [...new Set(options.remedies ?? ["none"])];
  // The baseline may yet join, and then takes its own parameters.
  const mayRun = options.schedules?.length === 1 ? schedules : [...schedules, BASELINE];
  checkParameters(
    options.parameters,
    await Promise.all(mayRun.map((name) => loadSchedule(name, { agent: options.agent }))),
    await Promise.all(remedies.map(loadRemedy)),
  );
  if (options.model !== undefined) {
    (await import("../../forecast/forecasters.ts")).createForecaster(options.model);
  }
  const trials = schedules.length * remedies.length * (options.seeds ?? 1);
  if (!(trials >= 1 && trials <= MOST_TRIALS)) {
    throw new InputError(`That makes ${trials} replays. Ask for 1 to ${MOST_TRIALS}.`);
  }
  return schedules.flatMap((schedule) =>
    remedies.map((remedy) => ({ schedule, remedy, isBaseline: false })),
  );
}

/** Schedules are judged against the baseline, unless one alone is named. */
function withBaseline(pairs: Pair[], history: History, { schedules }: ReplayOptions): Pair[] {
  const isWanted = schedules === undefined || schedules.length > 1 || schedules[0] === BASELINE;
  if (!isWanted || !recordsWaits(history)) return pairs;
  const baseline = { schedule: BASELINE, remedy: "none", isBaseline: true };
  const index = pairs.findIndex(({ schedule }) => schedule === BASELINE);
  return index < 0 ? [...pairs, baseline] : pairs.with(index, baseline);
}

async function historyOf(options: ReplayOptions): Promise<{ history: History; reading?: Reading }> {
  if ("outcome" in options.history) return { history: options.history };
  const history = syntheticHistory(options.history, options.seed ?? 1);
  return history ? { history } : loadHistory(options.history, options);
}

/** Replays a history under each policy, and says what each would have done. */
export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  const { attempts, parameters = {}, agent, model, budget, seed = 1 } = options;
  const asked = await pairsOf(options);
  const scenario = await scenarioOf(options);
  if (attempts !== undefined) await checkAttemptsPath(attempts);
  const { history, reading } = await historyOf(options);

  const site = await siteOf(history, options);
  const period = periodOf(history, options.from, options.to);
  const settings = { period, scenario, parameters, budget, model, agent };
  const hasRemedies = asked.some(({ remedy }) => remedy !== "none");
  const changes = Object.keys(scenario).filter((name) => Reflect.get(scenario, name) !== undefined);
  const study: Study = {
    ...settings,
    nodes: site.nodes,
    savesAttempts: attempts !== undefined,
    drawsTimeline: options.timeline ?? false,
    countsLosses: hasRemedies || changes.some((name) => name !== "load" && name !== "nodeCount"),
  };
  // A past that was altered has no record to be compared with.
  const pairs = hasRemedies || changes.length > 0 ? asked : withBaseline(asked, history, options);
  const seeds = Array.from({ length: options.seeds ?? 1 }, (_, index) => seed + index);
  const plans = pairs.flatMap((pair) => seeds.map((seed) => ({ ...pair, seed })));
  const trials = await runTrials(history, study, plans, {
    onProgress: options.onProgress,
    async onFirst(simulation): Promise<void> {
      if (attempts !== undefined) await saveAttempts(simulation.toHistory(), attempts);
    },
  });

  const policies = pairs.map((pair, index) =>
    policyResult(pair, trials.slice(index * seeds.length, (index + 1) * seeds.length)),
  );
  const baseline = trials.find((trial) => trial.fidelity)?.fidelity;
  const saved = attempts !== undefined && plans.length > 1 ? plans[0] : undefined;
  return {
    version: packageVersion(),
    inputHash: hashOf(history),
    settings: { seeds, ...settings, scenario: scenarioSummary(scenario) },
    hasDates: history.hasDates,
    cluster: clusterSummary(site, scenario),
    baseline,
    policies,
    recommendation: baseline && recommend(policies, baseline),
    remedies: compareRemedies(policies, options.rates),
    leftOut: trials[0].leftOut,
    notes: notesOn(history, site, saved),
    reading,
  };
}

import { readSite } from "../../backend/slurm/site.ts";
import { slurmLevers } from "../../backend/slurm/watch/levers.ts";
import { InputError } from "../../core/errors.ts";
import type { Forecaster } from "../../core/forecaster.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import { parseMoment } from "../../history/moment.ts";
import { isStateFolder } from "../../journal/history.ts";
import { learnFrom } from "../learn-history.ts";
import { loadHistory } from "../load-history.ts";
import { checkParameters, loadRemedy } from "../policies.ts";
import { Deeds } from "./deeds.ts";
import { asOnlooker } from "./onlooker.ts";
import { termsOf, USUAL_STATE, type WatchOptions } from "./options.ts";
import { Watcher } from "./watcher.ts";

const USUAL_REMEDY = "adaptive+stop";
const USUAL_PERIOD = "7d";
const USUAL_RISK = 0.8;

async function learnFiles(options: WatchOptions, forecaster: Forecaster): Promise<void> {
  const { history = [], state = USUAL_STATE, historyOptions } = options;
  const sets = [history, isStateFolder(state) ? [state] : []].filter((paths) => paths.length > 0);
  for (const paths of sets) {
    learnFrom((await loadHistory(paths, historyOptions)).history, forecaster);
  }
}

export interface Prepared {
  readonly watcher: Watcher;
  readonly cluster: string;
  /** Gives the watcher a new engine and a new forecaster. */
  startOver(): Promise<void>;
}

/** Checks the options, learns from the files, and only then asks Slurm about itself. */
export async function prepareWatcher(options: WatchOptions): Promise<Prepared> {
  const {
    parameters,
    seed,
    since = USUAL_PERIOD,
    risk = USUAL_RISK,
    state = USUAL_STATE,
  } = options;
  const terms = termsOf(options);
  const from = parseMoment("--since", since, options.historyOptions ?? {});
  const remedy = await loadRemedy(options.remedy ?? USUAL_REMEDY);
  checkParameters(parameters, [], [remedy]);
  const forecaster = createForecaster(options.model, { seed });
  const deeds = new Deeds(state);
  await learnFiles(options, forecaster);

  const site = await readSite(process.env, (line) => options.onNotice?.(line));
  if (!site.hasAccounting) {
    throw new InputError(
      "This cluster keeps no accounting, and watch needs sacct to see how jobs end. Set up slurmdbd.",
    );
  }
  if (/jobs/.test(site.config.PrivateData ?? "") && process.getuid?.() !== 0) {
    options.onNotice?.(
      "This site has PrivateData=jobs: only an operator sees other people's jobs.",
    );
  }
  const engine = { nodes: site.nodes, forecaster, remedy: asOnlooker(remedy), parameters, seed };
  const watcher = new Watcher({ engine, terms, levers: slurmLevers(site, {}), deeds, risk, from });
  const needs = watcher.mirror.engine.remedy.needs?.filter((ability) => ability !== "avoid") ?? [];
  if (needs.length > 0) {
    throw new InputError(
      `--remedy ${options.remedy}: it must ${needs.join(" and ")} jobs, which watch cannot.`,
    );
  }
  return {
    watcher,
    cluster: site.config.ClusterName ?? "Slurm",
    async startOver() {
      const forecaster = createForecaster(options.model, { seed });
      // A file that has gone since the start is no reason to end a watch.
      await learnFiles(options, forecaster).catch((error: Error) =>
        options.onNotice?.(`Going on with the accounting alone: ${error.message}`),
      );
      watcher.startOver({ ...engine, forecaster });
    },
  };
}

import {
  analyseHistory,
  estimators,
  evaluate,
  type History,
  loadHistory,
  openEnvironment,
  predict,
  report,
  saveAttempts,
  train,
} from "../../dist/commands/index.js";
import { sample } from "../../src/learn/datasets.fixture.ts";
import { signal } from "../learn/peer.ts";
import { outPath } from "../measure.ts";
import { sacctDump } from "../report/sacct-dump.ts";
import { crowdTable, nextflowTrace, sweepFile } from "./inputs.ts";

/** Makes its input, which is not timed, and gives the call that is. */
type Call = (size: number) => Promise<() => unknown>;

export const TRAINING_STEPS: number = 10_000;
const COLUMNS = 20;

const historyOf = async (jobs: number): Promise<History> =>
  (await loadHistory([sacctDump(jobs)])).history;

/** About one row in five is of the second class. */
const datasetOf = (rows: number): estimators.Dataset =>
  sample(rows, COLUMNS, (row, random) => Number(signal(row, random) > 1.5));

function onFile(pathOf: (jobs: number) => string, call: (history: string[]) => unknown): Call {
  return async (jobs) => {
    const path = pathOf(jobs);
    return () => call([path]);
  };
}

function onHistory(call: (history: History) => unknown): Call {
  return async (jobs) => {
    const history = await historyOf(jobs);
    return () => call(history);
  };
}

function onDataset(call: (data: estimators.Dataset) => unknown): Call {
  return async (rows) => {
    const data = datasetOf(rows);
    return () => call(data);
  };
}

const standardised = (data: estimators.Dataset): estimators.Dataset =>
  estimators.standardise(data, estimators.fitScaling(data));

const KINDS = ["boosted", "quantile", "forest", "lda", "elda", "qda", "logistic"] as const;

/** By jobs in the history. */
export const HISTORY_CALLS: Readonly<Record<string, Call>> = {
  "loadHistory(sacct)": onFile(sacctDump, loadHistory),
  "loadHistory(CSV)": onFile(crowdTable, loadHistory),
  "loadHistory(Nextflow)": onFile(nextflowTrace, loadHistory),
  "loadHistory(Parquet)": async (jobs) => {
    await saveAttempts(await historyOf(jobs), outPath("sizes.parquet"));
    return () => loadHistory([outPath("sizes.parquet")]);
  },
  "loadHistory(two formats, since)": async (jobs) => {
    const paths = [sacctDump(jobs), crowdTable(jobs)];
    return () => loadHistory(paths, { since: "2023-11-15", anonymize: true });
  },
  "saveAttempts(CSV)": onHistory((history) => saveAttempts(history, outPath("sizes.csv"))),
  "saveAttempts(Parquet)": onHistory((history) => saveAttempts(history, outPath("sizes.parquet"))),
  "analyseHistory()": onHistory(analyseHistory),
  "openEnvironment(), reset()": onHistory(async (history) =>
    (await openEnvironment({ history })).reset(),
  ),
};

/** The commands themselves, by jobs in the history. */
export const COMMAND_CALLS: Readonly<Record<string, Call>> = {
  "report()": onFile(sacctDump, (history) => report({ history })),
  "predict()": onFile(sacctDump, (history) => predict({ jobs: sweepFile(10), history })),
  "evaluate()": onFile(sacctDump, (history) => evaluate({ history })),
  "train()": onFile(sacctDump, (history) =>
    train({ history, out: outPath("sizes-agent.json"), steps: TRAINING_STEPS, resume: false }),
  ),
};

/** By rows in the dataset. */
export const ESTIMATOR_CALLS: Readonly<Record<string, Call>> = {
  ...Object.fromEntries(
    KINDS.map((kind) => [`fit(${kind})`, onDataset((data) => estimators.fit({ kind }, data))]),
  ),
  "predict(boosted), each row": async (rows) => {
    const { features } = datasetOf(rows);
    const model = estimators.fit({ kind: "boosted" }, datasetOf(10_000));
    const out = new Float64Array(model.outputs);
    return () => {
      for (let row = 0; row < rows; row++) {
        estimators.predict(model, features.subarray(row * COLUMNS), out);
      }
    };
  },
  "standardise()": onDataset(standardised),
  "smote()": async (rows) => {
    const data = standardised(datasetOf(rows));
    return () => estimators.smote(data, 1);
  },
};

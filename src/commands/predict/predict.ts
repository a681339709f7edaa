import { resolve } from "node:path";
import { readBatch } from "../../batch/read.ts";
import { InputError } from "../../core/errors.ts";
import type { Forecast, Quantile } from "../../core/forecaster.ts";
import type { History } from "../../core/history.ts";
import type { Batch, JobSpec } from "../../core/job-spec.ts";
import { type JobId, jobRequest } from "../../core/jobs.ts";
import { explain } from "../../core/reason.ts";
import { Engine } from "../../engine/engine.ts";
import { HIGH, LOW, MEDIAN } from "../../forecast/advice.ts";
import { createForecaster, MODEL_NAMES } from "../../forecast/forecasters.ts";
import { isStateFolder, journalHistory } from "../../journal/history.ts";
import { bearingOn, learnFrom } from "../learn-history.ts";
import { type HistoryOptions, loadHistory } from "../load-history.ts";
import { refitNow } from "../walk/walk.ts";
import { adviceLines, advisedLimits } from "./advice.ts";
import type { JobForecast, Prediction, Range } from "./result.ts";

export interface PredictOptions extends HistoryOptions {
  /** The path of a jobs file, a list of commands or a Slurm script; or a batch. */
  jobs: string | Batch;
  /** Files or folders to learn from. */
  history?: readonly string[];
  /** A state folder, which is learned from too if it exists. */
  state?: string;
  /** Who will submit the jobs. By default, the caller. */
  user?: string;
  model?: string;
  seed?: number;
}

/** Says what is likely to go wrong with a batch, as if it were submitted when the history ends. */
export async function predict(options: PredictOptions): Promise<Prediction> {
  const { jobs, model = MODEL_NAMES[0], seed } = options;
  const forecaster = createForecaster(model, { seed });
  const batch = typeof jobs === "string" ? await readBatch(jobs) : jobs;
  const histories = (await historiesFor(options)).map((history) => bearingOn(batch.jobs, history));
  options.onProgress?.("Learning from the history");
  const now = Math.max(...histories.map((history) => learnFrom(history, forecaster)));

  const engine = new Engine({ nodes: [], abilities: new Set(), forecaster });
  engine.apply({ kind: "ticked", now });
  const groups = groupAlike(batch.jobs);
  for (const [{ request }] of groups) {
    const user = options.user ?? request.user;
    engine.apply({ kind: "submitted", request: jobRequest({ ...request, user }) });
  }
  // A model is fitted only once its question has been asked.
  if (groups.length > 0) forecastFor(forecaster, 0, groups[0]);
  refitNow(engine);
  options.onProgress?.("");

  const failuresIn = (one: JobForecast): number => one.failureChance * one.jobs.length;
  const forecasts = groups
    .map((specs, job) => forecastFor(forecaster, job, specs))
    .sort((one, other) => failuresIn(other) - failuresIn(one));
  return {
    model,
    learnedFrom: histories.reduce((total, { length }) => total + length, 0),
    jobs: batch.jobs.length,
    expectedFailures: forecasts.reduce((total, one) => total + failuresIn(one), 0),
    forecasts,
    notes: notesOn(forecasts),
  };
}

async function historiesFor(options: PredictOptions): Promise<History[]> {
  const { history = [], state, on } = options;
  const histories: History[] = [];
  if (history.length > 0 || on) histories.push((await loadHistory(history, options)).history);
  const isNamedToo = history.some((path) => resolve(path) === resolve(state ?? ""));
  if (state !== undefined && !isNamedToo && isStateFolder(state)) {
    histories.push(await journalHistory(state));
  }
  if (histories.length > 0) return histories;
  throw new InputError(
    "There is nothing to learn from. Name a --history, ask --on slurm, or run a few jobs first.",
  );
}

function groupAlike(jobs: readonly JobSpec[]): JobSpec[][] {
  const groups = new Map<string, JobSpec[]>();
  for (const job of jobs) {
    const { name, account, queue, cpus, memoryBytes, gpus, limitSeconds } = job.request;
    const key = JSON.stringify([name, account, queue, cpus, memoryBytes, gpus, limitSeconds]);
    const group = groups.get(key);
    if (group) group.push(job);
    else groups.set(key, [job]);
  }
  return [...groups.values()];
}

function rangeOf(valueAt: (point: Quantile) => number): Range | null {
  const [low, median, high] = [LOW, MEDIAN, HIGH].map(valueAt);
  return Number.isNaN(median) ? null : { low, median, high };
}

function forecastFor(forecast: Forecast, job: JobId, specs: readonly JobSpec[]): JobForecast {
  const [{ request, place }] = specs;
  const advised = advisedLimits(forecast, job, request);
  return {
    name: request.name,
    place,
    jobs: specs.map(({ key }) => key),
    failureChance: forecast.failureChance(job),
    cause: forecast.cause(job),
    reasons: forecast.reasons(job).map(explain),
    evidence: forecast.evidence(job),
    runSeconds: rangeOf((point) => forecast.runSeconds(job, point)),
    memoryBytes: rangeOf((point) => forecast.memoryBytes(job, point)),
    asked: { memoryBytes: request.memoryBytes || null, limitSeconds: request.limitSeconds || null },
    advised,
    advice: adviceLines(advised, specs[0]),
  };
}

function notesOn(forecasts: readonly JobForecast[]): string[] {
  if (forecasts.every(({ evidence }) => evidence > 0)) return [];
  return [
    "Jobs are matched with the history by name. Where there is no match, the risk is a rough guess.",
  ];
}

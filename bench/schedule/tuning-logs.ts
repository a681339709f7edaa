// The workloads on which the constants of `forecast` are chosen. None is a log that it is scored on.
import { loadHistory } from "../../dist/commands/load-history.js";
import { type History, runSeconds, textAt } from "../../dist/core/history.js";
import { type HistoryRow, historyOfRows } from "../../dist/core/history-rows.js";
import { HOUR, MINUTE } from "../../dist/core/units.js";
import { sharedPath } from "../measure.ts";

/** Some jobs in a row from one trace, with their widths multiplied by `scale`. */
type Slice = readonly [path: string, first: number, jobs: number, scale: number];
/** The slices are merged, cut off at a longest run, and paced to need this share of the CPUs. */
type Recipe = readonly [cpus: number, load: number, longestHours: number, ...slices: Slice[]];

const LANL = "swf/LANL-CM5-1994-4.1-cln.swf.gz";
const SANDIA = "swf/Sandia-Ross-2001-1.1-cln.swf.gz";
const THUNDER = "swf/LLNL-Thunder-2007-1.1-cln.swf.gz";
const METACENTRUM = "swf/METACENTRUM-2009-2.swf.gz";
const NASA = "swf/NASA-iPSC-1993-3.1-cln.swf.gz";
const THETA = "tables/theta.csv.gz";
const THETA_COLUMNS = {
  submit: "submit_time",
  cpus: "cpu_num",
  elapsed_seconds: "run_time",
  limit_seconds: "wall_time",
};

// biome-ignore format: a table
const RECIPES: readonly Recipe[] = [
  [1024, 0.8, Infinity, [LANL, 10_000, 14_000, 1]],
  [1024, 0.85, Infinity, [LANL, 100_000, 14_000, 1]],
  [381, 0.72, 24, [SANDIA, 0, 14_000, 0.25]],
  [300, 0.75, 12, [SANDIA, 20_000, 14_000, 0.25]],
  [512, 0.82, 24, [SANDIA, 40_000, 14_000, 0.5]],
  [256, 0.8, 24, [METACENTRUM, 40_000, 16_000, 1], [LANL, 50_000, 14_000, 0.25]],
  [256, 0.8, 16, [SANDIA, 40_000, 14_000, 0.25], [NASA, 0, 18_000, 2]],
  [2048, 0.8, Infinity, [THUNDER, 20_000, 16_000, 1]],
  [2048, 0.85, Infinity, [THUNDER, 80_000, 16_000, 1]],
  [256, 0.65, Infinity, [METACENTRUM, 40_000, 16_000, 1]],
  [128, 0.7, Infinity, [NASA, 0, 18_000, 1]],
  [279_040, 0.75, Infinity, [THETA, 0, 14_000, 1]],
];

const USUAL_LIMITS = [5, 15, 30].map((minutes) => minutes * MINUTE);
USUAL_LIMITS.push(...[1, 2, 4, 8, 12, 24, 48, 120, 720].map((hours) => hours * HOUR));

type Job = Required<
  Pick<HistoryRow, "job" | "user" | "submit" | "cpus" | "limitSeconds" | "elapsedSeconds">
>;

function jobsOf(history: History): Job[] {
  return Array.from(history.submit, (submit, row) => ({
    job: String(row),
    user: textAt(history.user, row),
    submit,
    cpus: history.cpus[row],
    limitSeconds: history.limitSeconds[row],
    elapsedSeconds: runSeconds(history, row),
  }))
    .filter((job) => job.elapsedSeconds > 0 && job.cpus > 0)
    .sort((one, other) => one.submit - other.submit);
}

/** A job without a limit gets the usual one that would have held all of its user's like it. */
function withLimits(jobs: readonly Job[]): Job[] {
  const longest = new Map<string, number>();
  const kindOf = (job: Job): string => `${job.user} ${job.cpus}`;
  for (const job of jobs) {
    longest.set(kindOf(job), Math.max(job.elapsedSeconds, longest.get(kindOf(job)) ?? 0));
  }
  return jobs.map((job) => {
    const usual = USUAL_LIMITS.find((limit) => limit >= (longest.get(kindOf(job)) ?? 0));
    const limitSeconds = job.limitSeconds || (usual ?? job.elapsedSeconds);
    return { ...job, limitSeconds, elapsedSeconds: Math.min(job.elapsedSeconds, limitSeconds) };
  });
}

/** Its times of submission are shares of its span. */
async function jobsIn([path, first, count, scale]: Slice): Promise<Job[]> {
  const map = path === THETA ? THETA_COLUMNS : undefined;
  const { history } = await loadHistory([sharedPath(`traces/${path}`)], { map });
  const jobs = withLimits(jobsOf(history).slice(first, first + count));
  const [from, to] = [jobs[0].submit, jobs[jobs.length - 1].submit];
  return jobs.map((job) => ({
    ...{ ...job, job: `${path} ${job.job}`, user: `${path} ${job.user}` },
    submit: (job.submit - from) / (to - from),
    cpus: Math.max(1, Math.round(job.cpus * scale)),
  }));
}

async function logOf([cpus, load, longestHours, ...slices]: Recipe): Promise<History> {
  const jobs = (await Promise.all(slices.map(jobsIn))).flat().map((job) => ({
    ...job,
    cpus: Math.min(job.cpus, cpus),
    limitSeconds: Math.min(job.limitSeconds, longestHours * HOUR),
    elapsedSeconds: Math.min(job.elapsedSeconds, longestHours * HOUR),
  }));
  const span = jobs.reduce((sum, job) => sum + job.cpus * job.elapsedSeconds, 0) / (cpus * load);
  const rows = jobs
    .sort((one, other) => one.submit - other.submit)
    .map((job) => ({ ...job, submit: Math.round(job.submit * span) }));
  return historyOfRows(rows, { capacity: { cpus } });
}

export async function tuningLogs(): Promise<History[]> {
  const logs: History[] = [];
  for (const recipe of RECIPES) logs.push(await logOf(recipe));
  return logs;
}

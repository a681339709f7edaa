import { type WalkSettings, walkForward } from "../commands/evaluate/forecasts.ts";
import { trialOf } from "../commands/evaluate/trial.ts";
import { learnFrom } from "../commands/learn-history.ts";
import { refitNow } from "../commands/walk/walk.ts";
import type { Forecaster } from "../core/forecaster.ts";
import { type HistoryRow, historyOfRows } from "../core/history-rows.ts";
import { type JobId, type JobRequest, jobRequest } from "../core/jobs.ts";
import { Random } from "../core/random.ts";
import { GIB, HOUR, MINUTE } from "../core/units.ts";
import { Engine } from "../engine/engine.ts";

export const GAP_SECONDS: number = 5 * MINUTE;

/** Jobs at a steady pace, which complete in a minute unless `given` says otherwise. */
export function steady(
  count: number,
  given: (job: number, random: Random) => Partial<HistoryRow> = () => ({}),
  seed: number = 1,
): HistoryRow[] {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, job) => {
    const { elapsedSeconds = MINUTE, ...row } = given(job, random);
    const { submit = job * GAP_SECONDS, start = submit + 1 } = row;
    const times = { submit, start, end: start + elapsedSeconds };
    return { job: String(job), outcome: "completed", ...times, ...row };
  });
}

/** Wide jobs mostly run out of memory, and long ones mostly hang, whoever runs them. */
export function busyCluster(count: number, seed: number = 1): HistoryRow[] {
  return steady(
    count,
    (job, random) => {
      const cpus = 1 + random.below(64);
      const program = random.below(6);
      const isShort = random.chance(cpus > 48 ? 0.9 : 0.03);
      const hangs = !isShort && random.chance(0.1);
      return {
        user: `user${random.below(8)}`,
        name: `program${program}`,
        nodes: `node${random.below(4)}`,
        start: job * GAP_SECONDS + random.below(600),
        cpus,
        memoryBytes: 8 * GIB,
        limitSeconds: 10 * HOUR,
        peakMemoryBytes: isShort ? 8 * GIB : Math.round(random.between(1, 2) * GIB),
        elapsedSeconds: hangs ? 10 * HOUR : Math.round((1 + program) * random.between(100, 200)),
        outcome: isShort ? "out-of-memory" : hangs ? "timeout" : "completed",
      };
    },
    seed,
  );
}

export function walked(
  rows: readonly HistoryRow[],
  forecaster: Forecaster,
  settings: WalkSettings & { from?: number } = {},
) {
  const trial = trialOf(historyOfRows(rows), settings.from);
  const [forecasts, baseline] = walkForward(trial, forecaster, settings);
  return { trial, forecasts, baseline };
}

/** Teaches a history, then submits these requests to a new engine, with every model fitted. */
export function submitAfter(
  rows: readonly HistoryRow[],
  forecaster: Forecaster,
  requests: readonly Partial<JobRequest>[],
): { engine: Engine; jobs: JobId[] } {
  const now = learnFrom(historyOfRows(rows), forecaster);
  const engine = new Engine({ nodes: [], abilities: new Set(), forecaster });
  engine.apply({ kind: "ticked", now });
  for (const [job, request] of requests.entries()) {
    engine.apply({ kind: "submitted", request: jobRequest(request) });
    forecaster.failureChance(job);
    forecaster.cause(job);
  }
  refitNow(engine);
  return { engine, jobs: [...requests.keys()] };
}

export function csvOf(rows: readonly HistoryRow[]): string {
  const columns = {
    ...{ job: "job", user: "user", name: "name", submit: "submit", start: "start", end: "end" },
    ...{ cpus: "cpus", memory_bytes: "memoryBytes", limit_seconds: "limitSeconds" },
    ...{ peak_memory_bytes: "peakMemoryBytes", outcome: "outcome" },
  } as const;
  const lines = rows.map((row) => Object.values(columns).map((key) => row[key] ?? ""));
  return [Object.keys(columns), ...lines].map((cells) => `${cells.join(",")}\n`).join("");
}

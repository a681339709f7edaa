import { AttemptState } from "../../core/attempts.ts";
import { type JobId, JobState } from "../../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES, type Outcome } from "../../core/outcome.ts";
import { listBatches, listSources } from "../../journal/batches.ts";
import { storedHistory } from "../../journal/history.ts";
import { currentHolder } from "../../journal/lease.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { type BatchChoice, chosenBatches, readLedger, withStore } from "../ledger/open.ts";
import { wordState } from "../ledger/wording.ts";
import { type Glance, glanceAt, type ShownState, shownState } from "./glance.ts";
import { findProblems, type Problem } from "./problems.ts";

export interface JobSummary {
  job: string;
  number: number;
  state: ShownState;
  attempts: number;
  /** Of its latest attempt, or of the one that completed it. */
  outcome?: Outcome;
  reason?: string;
}

export interface BatchStatus extends Glance {
  /** The jobs file; it ends in `/-` for standard input. */
  source: string;
  state: string;
  on: string;
  /** Whether every job completed, with no result in doubt. */
  isComplete: boolean;
  /** The process that is running the batch, if one is. */
  controller?: { host: string; pid: number };
  /** Ended attempts, by outcome. */
  attempts: Partial<Record<Outcome, number>>;
  /** Jobs that completed in the end, by how their first attempt ended. */
  recovered: Partial<Record<Outcome, number>>;
  /** CPUs held, times seconds, by attempts that completed and by those that did not. */
  usefulCpuSeconds: number;
  lostCpuSeconds: number;
  problems: Problem[];
  jobs: JobSummary[];
  otherBatches: string[];
}

export interface StatusOptions extends BatchChoice {
  /** A `.csv` or `.parquet` file for the batch's attempts table. */
  attempts?: string;
}

export function summarizeJob(ledger: Ledger, job: JobId): JobSummary {
  const { jobs, attempts } = ledger.view;
  const state = shownState(ledger.view, job);
  return {
    job: ledger.nameOf(job),
    number: job + 1,
    state,
    attempts: jobs.attemptCount[job],
    outcome: state === "completed" ? state : OUTCOMES[attempts.outcome[jobs.lastAttempt[job]]],
    reason: wordState(ledger, job),
  };
}

function tallyAttempts(
  ledger: Ledger,
): Pick<BatchStatus, "attempts" | "recovered" | "usefulCpuSeconds" | "lostCpuSeconds"> {
  const { jobs, attempts } = ledger.view;
  const tally: ReturnType<typeof tallyAttempts> = {
    attempts: {},
    recovered: {},
    usefulCpuSeconds: 0,
    lostCpuSeconds: 0,
  };
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    const job = attempts.job[attempt];
    if (attempts.state[attempt] !== AttemptState.ended || ledger.withdrawn.has(job)) continue;
    const outcome = OUTCOMES[attempts.outcome[attempt]];
    const isUseful = attempts.outcome[attempt] === OUTCOME_CODES.completed;
    const cpuSeconds = attempts.cpus[attempt] * (attempts.end[attempt] - attempts.start[attempt]);
    tally.attempts[outcome] = (tally.attempts[outcome] ?? 0) + 1;
    tally[isUseful ? "usefulCpuSeconds" : "lostCpuSeconds"] += cpuSeconds;
    const isFirstFailure = !isUseful && outcome !== "stopped" && ledger.notes[attempt].number === 1;
    if (isFirstFailure && jobs.state[job] === JobState.completed) {
      tally.recovered[outcome] = (tally.recovered[outcome] ?? 0) + 1;
    }
  }
  return tally;
}

export function statusOf(ledger: Ledger): BatchStatus {
  const { store, batch } = ledger;
  const holder = currentHolder(store);
  const glance = glanceAt(ledger, Date.now() / 1000);
  const problems = findProblems(ledger);
  const others = listBatches(store).filter(({ id }) => id !== batch.id);
  return {
    source: ledger.source,
    state: store.folder,
    on: JSON.parse(batch.backend).on,
    isComplete: glance.counts.completed === glance.total && problems.length === 0,
    controller: holder?.batch === batch.id ? { host: holder.host, pid: holder.pid } : undefined,
    ...glance,
    ...tallyAttempts(ledger),
    problems,
    otherBatches: others.map(({ id }) => listSources(store, id)[0].path),
    jobs: ledger.listedJobs().map((job) => summarizeJob(ledger, job)),
  };
}

export async function saveBatchAttempts({ store, batch }: Ledger, path: string): Promise<void> {
  const { saveAttempts } = await import("../load-history.ts");
  await saveAttempts(storedHistory(store, { onlyBatch: batch.id }), path);
}

/** How a batch stands, during a run or after it. */
export function status(options: StatusOptions = {}): Promise<BatchStatus> {
  return withStore(options, async (store) => {
    const ledger = readLedger(store, chosenBatches(store, options)[0]);
    if (options.attempts !== undefined) await saveBatchAttempts(ledger, options.attempts);
    return statusOf(ledger);
  });
}

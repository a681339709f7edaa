import { InputError } from "../../core/errors.ts";
import type { Batch } from "../../core/job-spec.ts";
import { type JobId, JobState } from "../../core/jobs.ts";
import { findSource, saveSource } from "../../journal/batches.ts";
import { findEach, type JobNames } from "../ledger/find-jobs.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { listJobs, withDependants } from "../ledger/listing.ts";
import type { LedgerWriter } from "../ledger/writer.ts";

export interface RetryChoice {
  /** Also the jobs that were cancelled. Naming one job is enough for that one. */
  cancelled?: boolean;
  /** Also the jobs whose last attempt the cluster cannot confirm to have ended. */
  force?: boolean;
}

/** With no `jobs`, a request is about the whole batch. */
export type SteerRequest =
  | { kind: "add"; batch: Batch }
  | ({ kind: "retry"; jobs: JobNames } & RetryChoice)
  | { kind: "cancel"; jobs: JobNames }
  | { kind: "pause" | "unpause" };

export type SteerAnswer = { jobCount: number } | { refusal: string };

/** Jobs that were given up or held, and may safely run again. */
export function retriable(
  ledger: Ledger,
  jobs: readonly JobId[],
  choice: RetryChoice = {},
): JobId[] {
  return jobs.filter((job) => {
    const state = ledger.view.jobs.state[job];
    if (ledger.engine.unconfirmed.has(job)) return choice.force === true;
    return (
      state === JobState.failed ||
      state === JobState.held ||
      (state === JobState.cancelled && choice.cancelled)
    );
  });
}

function retry(writer: LedgerWriter, words: JobNames, choice: RetryChoice): number {
  const { ledger } = writer;
  const { state } = ledger.view.jobs;
  const named = findEach(ledger, words);
  const alone = named.filter((jobs) => jobs.length === 1).flat();
  const unconfirmed = alone.find((job) => ledger.engine.unconfirmed.has(job));
  if (unconfirmed !== undefined && !choice.force) {
    throw new InputError(
      `${ledger.nameOf(unconfirmed)} may still be running. Once you know that it is not, add --force.`,
    );
  }
  const jobs = new Set([
    ...retriable(ledger, words.length === 0 ? ledger.listedJobs() : named.flat(), choice),
    ...retriable(ledger, alone, { cancelled: true }),
    ...withDependants(
      ledger,
      alone.filter((job) => state[job] === JobState.completed),
    ),
  ]);
  if (jobs.size > 0) writer.record({ kind: "reopened", jobs: [...jobs] });
  return jobs.size;
}

function cancel(writer: LedgerWriter, words: JobNames): number {
  const { ledger } = writer;
  const { state } = ledger.view.jobs;
  const named =
    words.length === 0 ? ledger.listedJobs() : [...new Set(findEach(ledger, words).flat())];
  const jobs = named.filter(
    (job) => state[job] < JobState.completed || state[job] === JobState.skipped,
  );
  if (jobs.length > 0) writer.record({ kind: "cancelled", jobs });
  return jobs.length;
}

function add(writer: LedgerWriter, { source, jobs }: Batch): number {
  const { store, batch } = writer.ledger;
  // Each list from standard input is a new one, whereas a file may have been added before.
  const path = source.endsWith("/-")
    ? `${source.slice(0, -1)}added-${writer.ledger.specs.length + 1}`
    : source;
  const known = findSource(store, path);
  if (known !== undefined && known.batch !== batch.id) {
    throw new InputError(
      `${path} is a batch of its own in this state folder. Run it once this one has ended.`,
    );
  }
  const id = known?.id ?? writer.lease.write(() => saveSource(store, batch.id, path));
  const { added, rerun } = listJobs(writer, id, jobs);
  return added + rerun;
}

/** Records what a person asked for, and says how many jobs it touched. */
export function applyRequest(writer: LedgerWriter, request: SteerRequest): number {
  switch (request.kind) {
    case "add":
      return add(writer, request.batch);
    case "retry":
      return retry(writer, request.jobs, request);
    case "cancel":
      return cancel(writer, request.jobs);
    default:
      writer.record({ kind: request.kind === "pause" ? "paused" : "unpaused" });
      return writer.ledger.view.stateCounts[JobState.waiting];
  }
}

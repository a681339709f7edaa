import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import type { Batch } from "../../core/job-spec.ts";
import { type BatchRecord, listSources } from "../../journal/batches.ts";
import { Lease } from "../../journal/lease.ts";
import { ask } from "../../journal/requests.ts";
import type { JobNames } from "../ledger/find-jobs.ts";
import { type BatchChoice, chosenBatches, readLedger, withStore } from "../ledger/open.ts";
import { LedgerWriter } from "../ledger/writer.ts";
import { applyRequest, type RetryChoice, type SteerAnswer, type SteerRequest } from "./requests.ts";

export interface Steered {
  action: SteerRequest["kind"];
  source: string;
  state: string;
  /** How many jobs were added, retried or cancelled; for a pause, how many are ready to start. */
  jobCount: number;
  /** Whether a running controller took it. If not, it is in the journal for the next run. */
  isRunning: boolean;
}

const STARTING_POLL_MS = 50;

/** With nobody running the batch, the request goes straight into the journal. */
async function applyAlone(
  lease: Lease,
  batch: BatchRecord,
  request: SteerRequest,
): Promise<number> {
  if (request.kind !== "retry" && request.kind !== "cancel") {
    const next =
      request.kind === "add" ? "Use `forestall run` for these jobs" : "`forestall run` resumes it";
    throw new InputError(`No batch is running with the state in ${lease.store.folder}. ${next}.`);
  }
  const writer = new LedgerWriter(readLedger(lease.store, batch), lease);
  writer.tick(Date.now() / 1000);
  const jobCount = applyRequest(writer, request);
  writer.commit();
  if (request.kind === "cancel" && writer.ledger.view.liveAttempts.length > 0) {
    const { stopLeftovers } = await import("../run/leftovers.ts");
    await stopLeftovers(lease, batch);
  }
  return jobCount;
}

function steer(request: SteerRequest, choice: BatchChoice): Promise<Steered> {
  return withStore(choice, async (store) => {
    for (;;) {
      const holder = Lease.take(store);
      const isAlone = holder instanceof Lease;
      try {
        if (!isAlone && holder.batch === null) {
          await sleep(STARTING_POLL_MS);
          continue;
        }
        const [batch] = chosenBatches(store, choice);
        const source = listSources(store, batch.id)[0].path;
        const steered = { action: request.kind, source, state: store.folder, isRunning: !isAlone };
        if (isAlone) return { ...steered, jobCount: await applyAlone(holder, batch, request) };
        if (holder.batch !== batch.id) {
          throw new InputError(
            `Another batch is running with this state. Try again once it has ended.`,
          );
        }
        const answer = await ask<SteerAnswer>(store, holder, request);
        if (answer === undefined) continue;
        if ("refusal" in answer) throw new InputError(answer.refusal);
        return { ...steered, ...answer };
      } finally {
        if (isAlone) holder.release();
      }
    }
  });
}

/** Adds the jobs of a file, or `-` for standard input, to the running batch. */
export async function add(jobs: string | Batch, choice: BatchChoice = {}): Promise<Steered> {
  const batch =
    typeof jobs === "string" ? await (await import("../../batch/read.ts")).readBatch(jobs) : jobs;
  return steer({ kind: "add", batch }, choice);
}

/** Runs jobs afresh: those named, or all that were given up or held. */
export function retry(
  jobs: JobNames = [],
  options: BatchChoice & RetryChoice = {},
): Promise<Steered> {
  return steer(
    { kind: "retry", jobs, cancelled: options.cancelled, force: options.force },
    options,
  );
}

/** Cancels the jobs named, or all. It is final: only `retry` brings one back. */
export function cancel(jobs: JobNames = [], choice: BatchChoice = {}): Promise<Steered> {
  return steer({ kind: "cancel", jobs }, choice);
}

/** Starts no more jobs until it is called with `resume`. What runs goes on. */
export function pause(options: BatchChoice & { resume?: boolean } = {}): Promise<Steered> {
  return steer({ kind: options.resume ? "unpause" : "pause" }, options);
}

import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../../core/backend.ts";
import { InputError } from "../../core/errors.ts";
import type { History } from "../../core/history.ts";
import type { Batch } from "../../core/job-spec.ts";
import { JobState } from "../../core/jobs.ts";
import { Engine, type EngineSettings } from "../../engine/engine.ts";
import { createForecaster } from "../../forecast/forecasters.ts";
import { batchFor, markRun } from "../../journal/batches.ts";
import { storedHistory } from "../../journal/history.ts";
import { Lease } from "../../journal/lease.ts";
import { Store } from "../../journal/store.ts";
import { DEFAULT_SCHEDULE } from "../../schedule/schedules.ts";
import { totalOf } from "../capacity.ts";
import { bearingOn, learnFrom } from "../learn-history.ts";
import { Ledger } from "../ledger/ledger.ts";
import { listJobs } from "../ledger/listing.ts";
import { DEFAULT_STATE } from "../ledger/open.ts";
import { LedgerWriter } from "../ledger/writer.ts";
import { checkParameters, loadRemedy, loadSchedule } from "../policies.ts";
import { type BatchStatus, saveBatchAttempts, statusOf } from "../status/status.ts";
import { retriable } from "../steer/requests.ts";
import { openBackend, type Venue } from "./backends.ts";
import { fitJobs } from "./check-fit.ts";
import { Controller } from "./controller.ts";
import { Inbox } from "./inbox.ts";
import type { RunOptions } from "./options.ts";
import { outsideHistories, prepareBatch } from "./prepare.ts";

/** Older attempts of other batches add little to a forecast, and would slow every start. */
const MOST_ATTEMPTS_LEARNED = 50_000;
const LOCK_POLL_MS = 500;

/** All that was read and checked before the state folder was touched. */
interface Prepared {
  batch: Batch;
  venue: Venue;
  histories: History[];
  settings: Omit<EngineSettings, "nodes" | "abilities">;
}

/** Runs a batch until each job has completed or been given up. Running it again resumes. */
export async function run(options: RunOptions): Promise<BatchStatus> {
  const { seed, parameters, budget } = options;
  if (options.attempts !== undefined)
    await (await import("../load-history.ts")).checkAttemptsPath(options.attempts);
  const schedule = await loadSchedule(options.schedule ?? DEFAULT_SCHEDULE, options);
  const remedy = await loadRemedy(options.remedy ?? "adaptive");
  checkParameters(parameters, [schedule], [remedy]);
  const forecaster = createForecaster(options.model, { seed });
  const { batch, venue } = await prepareBatch(options);
  const prepared: Prepared = {
    batch,
    venue,
    settings: { schedule, remedy, forecaster, seed, parameters, budget },
    histories: await outsideHistories(options, venue),
  };

  const store = Store.create(options.state ?? DEFAULT_STATE);
  let lease: Lease | undefined;
  try {
    lease = await takeLease(store, options);
    const ledger = await control(lease, prepared, options);
    lease.release();
    if (options.attempts !== undefined) await saveBatchAttempts(ledger, options.attempts);
    return statusOf(ledger);
  } finally {
    lease?.release();
    store.close();
  }
}

async function takeLease(store: Store, { waitForLock, leave }: RunOptions): Promise<Lease> {
  for (;;) {
    const holder = Lease.take(store);
    if (holder instanceof Lease) return holder;
    if (!waitForLock || leave?.aborted) {
      throw new InputError(
        `Another Forestall is already running with the state in ${store.folder} (process ${holder.pid} on ${holder.host}). ` +
          "Give it more jobs with `forestall add`, or use another --state.",
      );
    }
    await sleep(LOCK_POLL_MS);
  }
}

async function control(lease: Lease, prepared: Prepared, options: RunOptions): Promise<Ledger> {
  const { store } = lease;
  const { venue, settings } = prepared;
  const { batch, source } = lease.write(() => batchFor(store, prepared.batch.source));
  const earlier = storedHistory(store, { exceptBatch: batch.id, latest: MOST_ATTEMPTS_LEARNED });
  for (const history of [...prepared.histories, earlier]) {
    learnFrom(bearingOn(prepared.batch.jobs, history), settings.forecaster);
  }

  const inbox = new Inbox();
  const backend = await openBackend(venue, store, batch, inbox, options);
  try {
    const jobs = await fitJobs(backend, prepared.batch.jobs);
    const engine = new Engine({
      ...settings,
      nodes: [],
      abilities: backend.abilities,
      expectedJobs: jobs.length,
    });
    checkAbilities(engine, backend, venue);
    const ledger = new Ledger(store, batch, engine);
    const writer = new LedgerWriter(ledger, lease);
    checkVenue(ledger, venue);

    const controller = new Controller(writer, venue, backend, inbox, options);
    const { rerun } = listJobs(writer, source, jobs);
    reopenGivenUp(writer, options);
    writer.commit(() => markRun(store, batch, venue, totalOf(backend.nodes)));
    lease.serve(batch.id);
    options.onNotice?.({ kind: "said", text: () => wordOpening(ledger, rerun) });
    const served = await options.serve?.(
      (await import("../serve/batch-scene.ts")).batchScene(ledger),
    );
    await controller.run().finally(() => served?.close());
    return ledger;
  } finally {
    await backend.close();
  }
}

/** Running again gives the failed and the held another chance. */
function reopenGivenUp(writer: LedgerWriter, { waitForLock }: RunOptions): void {
  // A controller that takes over from another goes on with the same run.
  if (waitForLock && writer.ledger.view.attempts.count > 0) return;
  const jobs = retriable(writer.ledger, writer.ledger.listedJobs());
  if (jobs.length > 0) writer.record({ kind: "reopened", jobs });
  writer.record({ kind: "unpaused" });
}

function checkAbilities({ schedule, remedy }: Engine, { abilities }: Backend, { on }: Venue): void {
  const wordings = {
    place: "choose each job's node",
    amend: "change a job that waits in a cluster's queue",
    suspend: "suspend a job",
    avoid: "keep jobs off a node",
  };
  for (const [kind, policy] of Object.entries({ schedule, remedy })) {
    const lacking = policy.needs?.find((ability) => !abilities.has(ability));
    if (lacking === undefined) continue;
    throw new InputError(
      `This ${kind} must be able to ${wordings[lacking]}, which --on ${on} cannot do. Choose another --${kind}.`,
    );
  }
}

/** Only the backend that started an attempt can say what became of it. */
function checkVenue({ batch, view, engine }: Ledger, { on }: Venue): void {
  const before = JSON.parse(batch.backend).on;
  if (before === on || view.liveAttempts.length + engine.unconfirmed.size === 0) return;
  throw new InputError(
    `This batch still has jobs that were started with --on ${before}. Run it there, or \`forestall cancel\` it first.`,
  );
}

function wordOpening({ view, withdrawn }: Ledger, rerun: number): string {
  const total = view.jobs.count - withdrawn.size;
  if (view.attempts.count === 0) return `Running ${total} job${total === 1 ? "" : "s"}.`;
  const completed =
    view.stateCounts[JobState.completed] -
    [...withdrawn].filter((job) => view.jobs.state[job] === JobState.completed).length;
  return `Resuming: ${completed} of ${total} jobs already completed${rerun > 0 ? `; ${rerun} to run again after edits` : ""}.`;
}

import type { Dictionary } from "../../core/dictionary.ts";
import { type AttemptId, type JobId, type JobRequest, NONE } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import { LIKELY } from "../advice.ts";
import { isTelling, type Siblings } from "../siblings.ts";
import { snapshotAtStart } from "./age.ts";
import { LOAD_COLUMN, ROW_WIDTH, writeRecord, writeStatic } from "./columns.ts";
import { Kin, Kinships } from "./kinships.ts";
import { LEVELS, Load } from "./load.ts";
import { Field } from "./records.ts";

/** Identical submissions with no longer pause than this are one burst. */
const BURST_GAP_SECONDS = 60;
/** Past this place in a burst, jobs submitted in one instant share a dossier, to bound memory. */
const DISTINCT_PLACES = 64;
const MEDIAN = { quantile: 0.5 };

/** What was known of a job when it was submitted. */
export interface Dossier {
  readonly row: Float32Array;
  readonly records: readonly number[];
  readonly burst: { size: number };
  /** From 1. */
  readonly burstPlace: number;
  readonly twinsEnded: number;
  readonly level: number;
  readonly tasks: number;
}

/** Keeps the running records, and a dossier on each job until its first attempt ends. */
export class Dossiers {
  readonly #kinships = new Kinships();
  readonly #records = this.#kinships.records;
  readonly #siblings: Siblings;
  readonly #labels: Dictionary;
  readonly #byJob = new Map<JobId, Dossier>();
  readonly #starts = new Map<AttemptId, number[]>();
  /** By the record of a group of twins: its latest dossier in a large burst, and its latest burst. */
  readonly #latest = new Map<number, Dossier>();
  readonly #bursts = new Map<number, { size: number }>();
  #load = new Load();

  constructor(siblings: Siblings, labels: Dictionary) {
    this.#siblings = siblings;
    this.#labels = labels;
  }

  startOver(): void {
    for (const map of [this.#byJob, this.#starts, this.#latest, this.#bursts]) map.clear();
    this.#records.closeAll();
    this.#load = new Load();
  }

  of(job: JobId): Dossier | undefined {
    return this.#byJob.get(job);
  }

  atStartOf(attempt: AttemptId): readonly number[] | undefined {
    return this.#starts.get(attempt);
  }

  /** How many of a job's twins have ended since its dossier was written. */
  newsSince({ records, twinsEnded }: Dossier): number {
    return this.#records.values[records[Kin.twin] + Field.ended] - twinsEnded;
  }

  submitted(view: View, job: JobId, request: JobRequest): void {
    const { now } = view;
    const records = this.#kinships.recordsOf(view, job, request);
    const { values } = this.#records;
    const twin = records[Kin.twin];
    const gapSeconds = now - values[twin + Field.lastSubmit];
    const burst = (gapSeconds <= BURST_GAP_SECONDS && this.#bursts.get(twin)) || { size: 0 };
    if (burst.size++ === 0) this.#bursts.set(twin, burst);

    const isRepeat = gapSeconds === 0 && burst.size > DISTINCT_PLACES;
    const dossier =
      (isRepeat && this.#latest.get(twin)) || this.#write(view, job, request, records, burst);
    if (burst.size >= DISTINCT_PLACES) this.#latest.set(twin, dossier);
    this.#byJob.set(job, dossier);

    for (const record of records) this.#records.submitted(record, now);
    values[records[Kin.owner] + Field.lastCpus] = request.cpus;
    values[records[Kin.owner] + Field.lastMemory] = request.memoryBytes || NaN;
    values[records[Kin.owner] + Field.lastLimit] = request.limitSeconds || NaN;
    this.#load.arrived(now, dossier.level, dossier.tasks);
  }

  started(view: View, attempt: AttemptId): void {
    const { attempts, jobs } = view;
    const job = attempts.job[attempt];
    const dossier = this.#byJob.get(job);
    if (dossier === undefined || attempts.isCopy[attempt]) return;
    const node = this.#nodeRecord(view, attempt);
    const { values } = this.#records;
    const start = attempts.start[attempt];
    const nodeShare = node === NONE ? NaN : values[node + Field.middleShare];
    const waitSeconds = start - jobs.submit[job];
    this.#starts.set(attempt, snapshotAtStart(values, dossier.records, waitSeconds, nodeShare));
    for (const record of dossier.records) this.#records.started(record, start);
  }

  /** Closes the job's dossier, and brings the records of its kin up to date. */
  ended(view: View, attempt: AttemptId, hasLesson: boolean): void {
    const { attempts } = view;
    const job = attempts.job[attempt];
    const dossier = this.#byJob.get(job);
    if (dossier === undefined || attempts.isCopy[attempt]) return;
    const hasRun = this.#starts.delete(attempt);
    this.#byJob.delete(job);
    this.#load.left(view.now, dossier.level, dossier.tasks);
    for (const record of dossier.records) this.#records.closed(record, hasRun);

    const outcome = attempts.outcome[attempt];
    if (!hasLesson || !isTelling(outcome)) return;
    const end = attempts.end[attempt];
    const seconds = end - attempts.start[attempt];
    const ending = {
      outcome,
      submit: view.jobs.submit[job],
      end,
      seconds,
      logSeconds: Math.log1p(seconds),
      burstWeight: 1 / dossier.burst.size,
    };
    for (const record of dossier.records) this.#records.ended(record, ending);
    const node = this.#nodeRecord(view, attempt);
    if (node !== NONE) this.#records.ended(node, ending);
  }

  #write(
    view: View,
    job: JobId,
    request: JobRequest,
    records: readonly number[],
    burst: { size: number },
  ): Dossier {
    const { now } = view;
    const { values } = this.#records;
    const { priority } = request;
    const level =
      Number.isInteger(priority) && priority >= 0 && priority < LEVELS ? priority : request.tier;
    const burstPlace = burst.size;
    const usualSeconds = this.#siblings.closest(view, job).runTimes.quantile(MEDIAN);
    const usualPeakBytes = this.#siblings.sharingNeeds(view, job).peaks.quantile(LIKELY);
    const row = new Float32Array(ROW_WIDTH);
    writeStatic(request, view.jobs.queue[job], row);
    row.set(this.#load.featuresAt(now, level), LOAD_COLUMN);
    writeRecord(request, { now, values, records, burstPlace, usualSeconds, usualPeakBytes }, row);
    const twinsEnded = values[records[Kin.twin] + Field.ended];
    return { row, records, burst, burstPlace, twinsEnded, level, tasks: request.tasks || 1 };
  }

  #nodeRecord({ attempts, cluster }: View, attempt: AttemptId): number {
    const node = attempts.node[attempt];
    if (node === NONE) return NONE;
    return this.#kinships.recordOfNode(this.#labels.intern(cluster.nodes[node].name));
  }
}

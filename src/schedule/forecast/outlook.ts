import { widenColumns } from "../../core/columns.ts";
import type { Forecast } from "../../core/forecaster.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import type { RunTimes } from "../../core/run-times.ts";
import { DAY, HOUR } from "../../core/units.ts";
import { type Burst, Bursts } from "./bursts.ts";
import type { Constants } from "./constants.ts";
import { CriticalPaths } from "./critical-paths.ts";
import { Crowd } from "./crowd.ts";
import { IdealBacklog } from "./ideal-backlog.ts";

const SLOWDOWN_BOUND_SECONDS = 10;
const LEAST_PATIENCE_SECONDS = HOUR;
/** A few freak runs must not set the pace for everyone. */
const MOST_RUN_SECONDS = 2 * DAY;
/** The keys of jobs on the critical path lie below any other. */
const CRITICAL_KEY = -1000;
/** Forecasts err, so a long job of a batch starts this many times sooner than it seems to need. */
const CRITICAL_MARGIN = 2;

/** By job, and by the kind of a job. */
class Records {
  /** When it first joined the queue. */
  since: Float64Array = new Float64Array(0);
  hasQueued: Uint8Array = new Uint8Array(0);
  runningOfKind: Int32Array = new Int32Array(0);
}

/** What forecasts say of the waiting jobs: what each one's wait costs, and who cannot wait. */
export class Outlook {
  /** The longest that any job should wait. It follows what serving in order would have cost. */
  patienceSeconds: number = LEAST_PATIENCE_SECONDS;
  readonly bursts: Bursts;
  readonly paths: CriticalPaths;
  readonly crowd: Crowd;
  readonly #view: View;
  readonly #forecast: Forecast;
  readonly #constants: Constants;
  readonly #records = new Records();
  readonly #kindByAttempt = new Map<AttemptId, number>();
  /** How long the waiting jobs would keep the whole cluster busy. */
  #backlogSeconds = 0;
  #leaver: JobId = NONE;
  #leaversBurst: Burst | undefined;
  readonly #idealBacklog = new IdealBacklog();
  #longestRunSeconds = 0;

  constructor(view: View, forecast: Forecast, constants: Constants) {
    this.#view = view;
    this.#forecast = forecast;
    this.#constants = constants;
    this.crowd = new Crowd(constants.crowdMemorySeconds);
    this.bursts = new Bursts(view);
    this.paths = new CriticalPaths(view, forecast);
    widenColumns(this.#records, view.jobs.state.length);
  }

  /** Whether most jobs came together at the outset, so that what counts is when the last ends. */
  get isBatch(): boolean {
    const { submit, count } = this.#view.jobs;
    return submit[count >> 1] === submit[0];
  }

  queued(job: JobId): Burst {
    const burst = this.bursts.add(job);
    this.#leaver = NONE;
    const records = this.#records;
    const needed = Math.max(job, this.bursts.kindOf(job));
    if (needed >= records.since.length) widenColumns(records, 2 * needed);
    if (!records.hasQueued[job]) records.since[job] = this.#view.now;
    records.hasQueued[job] = 1;
    if (burst.count === 1) this.foresee(burst);
    else this.#recount(burst);
    const knownWorth = burst.worth * burst.times.confidence;
    this.crowd.add(this.#view.jobs.cpus[job], knownWorth / burst.count, this.#view.now);
    return burst;
  }

  dequeued(job: JobId): void {
    const burst = this.bursts.of(job);
    this.bursts.remove(job);
    this.#leaver = job;
    this.#leaversBurst = burst;
    this.#recount(burst);
  }

  occupied(attempt: AttemptId): void {
    const job = this.#view.attempts.job[attempt];
    if (!this.#records.hasQueued[job]) return;
    const kind = this.bursts.kindOf(job);
    this.#kindByAttempt.set(attempt, kind);
    this.#records.runningOfKind[kind]++;
  }

  vacated(attempt: AttemptId): void {
    const kind = this.#kindByAttempt.get(attempt);
    if (kind === undefined) return;
    this.#kindByAttempt.delete(attempt);
    this.#records.runningOfKind[kind]--;
    this.#learnPatience(attempt);
  }

  /** The forecast under which a job waited, if it has only just left the queue. */
  timesOfLeaver(job: JobId): RunTimes | undefined {
    return job === this.#leaver ? this.#leaversBurst?.times : undefined;
  }

  /** Forecasts a burst afresh. */
  foresee(burst: Burst): void {
    const { times, first } = burst;
    this.#forecast.runTimes(first, times);
    burst.foreseenAt = this.#view.now;
    burst.meanSeconds = times.meanBeyond(0);
    burst.worth = times.meanInverse(SLOWDOWN_BOUND_SECONDS) + 1 / this.#constants.plainWaitSeconds;
    burst.size = this.#sizeOf(first);
    this.#recount(burst);
  }

  waitingSince(job: JobId): number {
    return this.#records.since[job];
  }

  /** What a second more of a waiting job's wait is taken to cost. It grows without bound. */
  worthOf(job: JobId): number {
    const age = this.latenessOf(job) / this.#constants.ageingLateness;
    return this.bursts.of(job).worth * (1 + age * age * age);
  }

  /** Lower keys go first: the critical path, then the most worth for the least of the cluster. */
  keyOf(job: JobId): number {
    const { lengthPower, scoutPower } = this.#constants;
    const { meanSeconds, size, count } = this.bursts.of(job);
    if (this.isCritical(job)) {
      return CRITICAL_KEY - Math.log(meanSeconds + this.paths.secondsAfter(job));
    }
    const isScout = count > 1 && this.#records.runningOfKind[this.bursts.kindOf(job)] === 0;
    const key = Math.log(size / this.worthOf(job)) + lengthPower * Math.log(meanSeconds);
    return key - (isScout ? scoutPower * Math.log(count) : 0);
  }

  /** Whether others wait for the job, or a batch would end later if it started later. */
  isCritical(job: JobId): boolean {
    if (this.paths.secondsAfter(job) > 0) return true;
    if (!this.isBatch || this.#view.cluster.placesJobs) return false;
    const { meanSeconds, size } = this.bursts.of(job);
    const othersSeconds = this.#backlogSeconds - size * meanSeconds;
    return CRITICAL_MARGIN * meanSeconds * (1 - size) > othersSeconds;
  }

  /** A wide job counts as older than it is, by the time that it takes to make room for it. */
  ageingSince(job: JobId): number {
    const drainSeconds = this.#constants.drainRuns * this.#longestRunSeconds;
    return this.waitingSince(job) - this.bursts.of(job).size * drainSeconds;
  }

  /** The job's age as a share of the longest wait that any should have. */
  latenessOf(job: JobId): number {
    return (this.#view.now - this.ageingSince(job)) / this.patienceSeconds;
  }

  /** In a batch no job is overdue: there is only so much that can go ahead of it. */
  isOverdue(job: JobId): boolean {
    return this.latenessOf(job) > 1 && !this.isBatch;
  }

  #learnPatience(attempt: AttemptId): void {
    const { patientBacklogs, patientRuns } = this.#constants;
    const { now, attempts } = this.#view;
    const job = attempts.job[attempt];
    const seconds = now - attempts.start[attempt];
    this.#idealBacklog.add(this.waitingSince(job), this.#sizeOf(job) * seconds, now);
    this.#longestRunSeconds = Math.max(
      this.#longestRunSeconds,
      Math.min(seconds, MOST_RUN_SECONDS),
    );
    this.patienceSeconds = Math.max(
      LEAST_PATIENCE_SECONDS,
      patientBacklogs * this.#idealBacklog.longestSeconds +
        patientRuns * Math.sqrt(this.#longestRunSeconds * DAY),
    );
  }

  #recount(burst: Burst): void {
    const seconds = burst.count * burst.size * burst.meanSeconds;
    this.#backlogSeconds += seconds - burst.backlogSeconds;
    burst.backlogSeconds = seconds;
  }

  #sizeOf(job: JobId): number {
    const { jobs, cluster } = this.#view;
    const { cpus, memoryBytes, gpus } = cluster.total;
    // A cluster that places jobs does not say how large it is, and only ratios matter there.
    const cpuShare = jobs.cpus[job] / (cluster.placesJobs ? 1000 : cpus);
    const share = Math.max(
      cpuShare || 0,
      jobs.memoryBytes[job] / memoryBytes || 0,
      jobs.gpus[job] / gpus || 0,
    );
    return Math.min(1, Math.max(1e-9, share));
  }
}

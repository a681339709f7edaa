import { widenColumns } from "../../core/columns.ts";
import { type JobId, JobState, NONE } from "../../core/jobs.ts";
import { type Scene, shareOf, WAIT } from "./sight.ts";

const OF_CLUSTER = [
  ...["freeCpus", "freeMemory", "freeGpus"],
  ...["waiting", "waitingWorth", "waitingCpuTime", "waitingMemoryTime"],
  ...["firstEnd", "cpusFreedSoon", "cpusFreedLater", "memoryFreedSoon", "memoryFreedLater"],
  ...["quiet", "spell", "recentArrivals", "lastingArrivals", "arrivingWorth"],
  ...["isBlocked", "blockedFor", "blockedWorth", "blockedSize", "blockedAge", "offered"],
];
const OF_JOB = [
  ...["isWait", "worth", "runTime", "limit", "cpus", "memory", "gpus", "size", "leavesFree"],
  ...["age", "siblingsWaiting", "isHarmless", "gainOverCost", "delay", "area"],
];
export const WIDTH = 40;

/** Of the running jobs only those that end first are seen, so a look costs the same on any cluster. */
const MOST_ENDS_SEEN = 16;
const SPELL_GAPS = 32;
/** The weight of the latest job in the mean worth of arrivals. */
const ARRIVAL_WEIGHT = 0.2;

/** Both keep a ratio of any size within a few units, where a network can use it. */
const squashed = (ratio: number): number => Math.min(Math.log1p(Math.max(0, ratio)) / 2, 4);
const logged = (ratio: number): number => Math.max(-4, Math.min(Math.log(ratio) / 2 || 0, 4));

/** By job: what it added to the sums over the queue. */
class Counted {
  worth: Float64Array = new Float64Array(0);
  seconds: Float64Array = new Float64Array(0);
  cpus: Float64Array = new Float64Array(0);
  memoryBytes: Float64Array = new Float64Array(0);
}

/** Writes the rows of a shortlist. Sizes are shares of the cluster, so an agent fits any capacity. */
export class Features {
  static readonly names: readonly string[] = [...OF_CLUSTER, ...OF_JOB];

  readonly #scene: Scene;
  readonly #rows: Float32Array;
  readonly #counted = new Counted();
  #worth = 0;
  #cpuSeconds = 0;
  #byteSeconds = 0;
  #arrivingWorth = 0;
  #at = 0;

  constructor(scene: Scene, rows: Float32Array) {
    this.#scene = scene;
    this.#rows = rows;
  }

  queued(job: JobId): void {
    const { view, outlook, scales } = this.#scene;
    const { worth, meanSeconds } = outlook.bursts.of(job);
    const counted = this.#counted;
    if (job >= counted.worth.length) widenColumns(counted, 2 * job + 64);
    counted.worth[job] = worth;
    counted.seconds[job] = meanSeconds;
    counted.cpus[job] = view.jobs.cpus[job];
    counted.memoryBytes[job] = view.jobs.memoryBytes[job];
    this.#count(job, 1);
    this.#arrivingWorth += ARRIVAL_WEIGHT * (worth * scales.runSeconds - this.#arrivingWorth);
  }

  dequeued(job: JobId): void {
    this.#count(job, -1);
  }

  /** Fills the part that all the rows of a choice share. */
  describeCluster(blocked: JobId, actions: number): void {
    const { view, flow, scales } = this.#scene;
    const { free, total } = view.cluster;
    const unit = scales.runSeconds;
    this.#at = 0;
    this.#put(shareOf(free.cpus, total.cpus));
    this.#put(shareOf(free.memoryBytes, total.memoryBytes));
    this.#put(shareOf(free.gpus, total.gpus));
    this.#put(squashed(view.stateCounts[JobState.waiting]));
    this.#put(squashed(this.#worth * unit));
    this.#put(squashed(shareOf(this.#cpuSeconds, total.cpus) / unit));
    this.#put(squashed(shareOf(this.#byteSeconds, total.memoryBytes) / unit));
    this.#describeEnds();
    this.#put(squashed(flow.quiet));
    this.#put(Math.min(flow.spell / SPELL_GAPS, 3));
    this.#put(squashed(4 * flow.recentRate));
    this.#put(squashed(4 * flow.lastingRate));
    this.#put(squashed(this.#arrivingWorth));
    this.#describeBlocked(blocked);
    this.#put(squashed(actions - 2));
    for (let row = 1; row < actions; row++) this.#rows.copyWithin(row * WIDTH, 0, this.#at);
  }

  describeJob(action: number, job: JobId, isHarmless: boolean): void {
    const { view, outlook, wager, scales } = this.#scene;
    const { jobs, cluster } = view;
    const { free, total } = cluster;
    const { worth, meanSeconds, size, count, times } = outlook.bursts.of(job);
    const unit = scales.runSeconds;
    const cpusLeft = shareOf(free.cpus - jobs.cpus[job], total.cpus);
    const memoryTaken = shareOf(
      total.memoryBytes - free.memoryBytes + jobs.memoryBytes[job],
      total.memoryBytes,
    );
    this.#at = action * WIDTH + OF_CLUSTER.length;
    this.#put(Number(action === WAIT));
    this.#put(logged(worth * unit));
    this.#put(logged(meanSeconds / unit));
    this.#put(logged((jobs.limitSeconds[job] || meanSeconds) / unit));
    this.#put(shareOf(jobs.cpus[job], total.cpus));
    this.#put(shareOf(jobs.memoryBytes[job], total.memoryBytes));
    this.#put(shareOf(jobs.gpus[job], total.gpus));
    this.#put(logged(size));
    this.#put(Math.sqrt(Math.max(0, Math.min(cpusLeft, 1 - memoryTaken))));
    this.#put(squashed((view.now - outlook.waitingSince(job)) / unit));
    this.#put(squashed(count - 1));
    this.#put(Number(isHarmless));
    this.#put(isHarmless ? 0 : logged(wager.gainOf(job) / wager.costOf(job)));
    this.#put(isHarmless ? 0 : squashed(times.meanBeyond(wager.seconds) / unit));
    this.#put(squashed((size * meanSeconds) / unit));
  }

  #describeEnds(): void {
    const { view, wager, scales } = this.#scene;
    const { attempts, cluster, now } = view;
    let [cpusSoon, cpusLater, bytesSoon, bytesLater] = [0, 0, 0, 0];
    let entry = wager.reservation.firstToEnd;
    this.#put(squashed((4 * ((entry?.key ?? now) - now)) / scales.runSeconds));
    for (let seen = 0; entry !== undefined && seen < MOST_ENDS_SEEN; seen++, entry = entry.next()) {
      const left = Math.max(0, entry.key - now) / scales.runSeconds;
      const [soon, later] = [1 / (1 + 4 * left), 1 / (1 + left / 2)];
      cpusSoon += soon * attempts.cpus[entry.handle];
      cpusLater += later * attempts.cpus[entry.handle];
      bytesSoon += soon * attempts.packedMemoryBytes[entry.handle];
      bytesLater += later * attempts.packedMemoryBytes[entry.handle];
    }
    this.#put(2 * shareOf(cpusSoon, cluster.total.cpus));
    this.#put(2 * shareOf(cpusLater, cluster.total.cpus));
    this.#put(2 * shareOf(bytesSoon, cluster.total.memoryBytes));
    this.#put(2 * shareOf(bytesLater, cluster.total.memoryBytes));
  }

  #describeBlocked(job: JobId): void {
    const { view, outlook, wager, scales } = this.#scene;
    const unit = scales.runSeconds;
    const burst = job === NONE ? undefined : outlook.bursts.of(job);
    this.#put(burst ? 1 : 0);
    this.#put(burst ? squashed((4 * wager.seconds) / unit) : 0);
    this.#put(burst ? squashed(burst.worth * burst.count * unit) : 0);
    this.#put(burst ? burst.size : 0);
    this.#put(burst ? squashed((view.now - outlook.waitingSince(job)) / unit) : 0);
  }

  #put(value: number): void {
    this.#rows[this.#at++] = value;
  }

  #count(job: JobId, sign: number): void {
    const { worth, seconds, cpus, memoryBytes } = this.#counted;
    this.#worth += sign * worth[job];
    this.#cpuSeconds += sign * seconds[job] * cpus[job];
    this.#byteSeconds += sign * seconds[job] * memoryBytes[job];
  }
}

import { runSeconds } from "../../core/history.ts";
import { type JobId, NONE } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { MINUTE } from "../../core/units.ts";
import { draw, logUniform, Purpose } from "./draws.ts";
import { nextRowOf, type RecordedJobs } from "./recorded-jobs.ts";
import type { Scenario } from "./scenario.ts";

const { completed, failed, cancelled, unknown, timeout } = OUTCOME_CODES;
const outOfMemory = OUTCOME_CODES["out-of-memory"];

/** A need that a kill only bounds from below is drawn log-uniformly, up to this many times it. */
const MOST_NEED_OVER_BOUND = 3;
const CHECKPOINT_EVERY_SECONDS = 30 * MINUTE;

/** How an attempt ends if nothing gets in its way. */
export interface Fate {
  seconds: number;
  outcome: number;
  exitCode: number;
  peakMemoryBytes: number;
  /** The work that earlier attempts had saved for it. */
  inheritedSeconds: number;
}

/** What the simulated machines need to know of the jobs that they run. */
export interface Fates {
  /** Called once for each attempt, as it starts. The record is reused. */
  foresee(job: JobId, memoryBytes: number, limitSeconds: number): Fate;
  /** Saves what survives of an interrupted attempt's work, and gives how much that adds. */
  keep(job: JobId, inheritedSeconds: number, ranSeconds: number, outcome: number): number;
}

/**
 * What each job really needs and does, from its recorded attempts.
 *
 * A job has an ending of its own, which comes after its work. Every other recorded attempt is an
 * incident: it happens once, as recorded, unless a larger request has removed its cause.
 */
export class Truth implements Fates {
  /** How many attempts have had a fate that rests on a drawn need. */
  drawnAttempts: number = 0;
  readonly workSeconds: Float64Array;
  /** The least memory limit that it survives; 0 if unknown. */
  readonly needBytes: Float64Array;
  /** `completed`, or the job's own way to fail. */
  readonly ending: Uint8Array;
  readonly #jobs: RecordedJobs;
  readonly #scenario: Scenario;
  readonly #seed: number;
  /** The row of its own ending, and that of its next incident; NONE if there is none. */
  readonly #endingRow: Int32Array;
  readonly #incidentRow: Int32Array;
  readonly #isDrawn: Uint8Array;
  readonly #savedSeconds: Float64Array;
  readonly #fate: Fate = {
    seconds: 0.5,
    outcome: 0,
    exitCode: 0,
    peakMemoryBytes: 0.5,
    inheritedSeconds: 0.5,
  };

  constructor(jobs: RecordedJobs, scenario: Scenario, seed: number) {
    const count = jobs.firstRows.length;
    this.#jobs = jobs;
    this.#scenario = scenario;
    this.#seed = seed;
    this.workSeconds = new Float64Array(count);
    this.needBytes = new Float64Array(count);
    this.ending = new Uint8Array(count);
    this.#endingRow = jobs.firstRows.slice();
    this.#incidentRow = jobs.firstRows.slice();
    this.#isDrawn = new Uint8Array(count);
    this.#savedSeconds = new Float64Array(count);
    for (let job = 0; job < count; job++) {
      const row = jobs.firstRows[job];
      if (nextRowOf(jobs, row) === NONE && this.#isEnding(row)) this.#takeEnding(job, row);
      else this.#inferFromIncidents(job);
    }
  }

  savesCheckpoints(job: JobId): boolean {
    const share = this.#scenario.checkpointShare;
    return share !== undefined && draw(this.#seed, Purpose.checkpoint, job) < share;
  }

  /** Whether some attempt within these limits would complete. Limits of 0 are no limits. */
  canComplete(job: JobId, memoryBytes: number, limitSeconds: number): boolean {
    if (this.ending[job] !== completed) return false;
    if (memoryBytes > 0 && memoryBytes < this.needBytes[job]) return false;
    return this.savesCheckpoints(job) || !this.#outlasts(job, this.workSeconds[job], limitSeconds);
  }

  foresee(job: JobId, memoryBytes: number, limitSeconds: number): Fate {
    const { history } = this.#jobs;
    const fate = this.#fate;
    const incident = this.#takeIncident(job, memoryBytes, limitSeconds);
    const row = incident === NONE ? this.#endingRow[job] : incident;
    const needBytes = this.needBytes[job];
    fate.inheritedSeconds =
      this.#scenario.checkpointShare || this.#scenario.survivingShare ? this.#savedSeconds[job] : 0;
    fate.peakMemoryBytes = row === NONE ? needBytes : history.peakMemoryBytes[row] || 0;
    fate.exitCode = row === NONE ? 0 : history.exitCode[row] || 0;
    if (incident === NONE) {
      fate.seconds = Math.max(0, this.workSeconds[job] - fate.inheritedSeconds);
      fate.outcome = this.ending[job];
      this.drawnAttempts += this.#isDrawn[job];
    } else {
      fate.seconds = runSeconds(history, incident);
      fate.outcome = history.outcome[incident];
      if (memoryBytes >= (history.memoryBytes[incident] || 0)) {
        if (limitSeconds >= (history.limitSeconds[incident] || 0)) return fate;
      }
    }
    if (memoryBytes > 0 && memoryBytes < needBytes) {
      fate.seconds *= draw(this.#seed, Purpose.memoryKill, job);
      fate.outcome = outOfMemory;
      fate.peakMemoryBytes = memoryBytes;
    }
    if (this.#outlasts(job, fate.seconds, limitSeconds)) {
      fate.seconds = limitSeconds;
      fate.outcome = timeout;
    }
    return fate;
  }

  keep(job: JobId, inheritedSeconds: number, ranSeconds: number, outcome: number): number {
    if (outcome === failed || outcome === cancelled) return 0;
    let keptSeconds = 0;
    if (this.savesCheckpoints(job)) {
      // A job is warned of its time limit, and so saves all that it has done.
      const every = this.#scenario.checkpointEverySeconds ?? CHECKPOINT_EVERY_SECONDS;
      keptSeconds = outcome === timeout ? ranSeconds : ranSeconds - (ranSeconds % every);
    } else if (outcome !== timeout && outcome !== outOfMemory) {
      keptSeconds = ranSeconds * (this.#scenario.survivingShare ?? 0);
    }
    const savedSeconds = Math.min(this.workSeconds[job], inheritedSeconds + keptSeconds);
    const addedSeconds = savedSeconds - this.#savedSeconds[job];
    if (addedSeconds <= 0) return 0;
    this.#savedSeconds[job] = savedSeconds;
    return addedSeconds;
  }

  /** Real jobs often outlast their limits, so one under which a job ended by itself is safe. */
  #outlasts(job: JobId, seconds: number, limitSeconds: number): boolean {
    if (limitSeconds === 0 || seconds <= limitSeconds) return false;
    const row = this.#endingRow[job];
    const recordedLimit = row === NONE ? 0 : this.#jobs.history.limitSeconds[row];
    return !(recordedLimit > 0 && limitSeconds >= recordedLimit);
  }

  #takeIncident(job: JobId, memoryBytes: number, limitSeconds: number): number {
    const { history } = this.#jobs;
    while (this.#incidentRow[job] !== this.#endingRow[job]) {
      const row = this.#incidentRow[job];
      this.#incidentRow[job] = nextRowOf(this.#jobs, row);
      const outcome = history.outcome[row];
      if (outcome === outOfMemory && memoryBytes > history.memoryBytes[row]) continue;
      if (outcome === timeout && limitSeconds > history.limitSeconds[row]) continue;
      return row;
    }
    return NONE;
  }

  /** Whether a job's last row shows its own ending. A kill at a limit that is unknown must do. */
  #isEnding(row: number): boolean {
    const { history } = this.#jobs;
    const outcome = history.outcome[row];
    if (outcome === outOfMemory) return !(history.memoryBytes[row] > 0);
    if (outcome === timeout) return !(history.limitSeconds[row] > 0);
    return (
      outcome === completed || outcome === failed || outcome === cancelled || outcome === unknown
    );
  }

  #takeEnding(job: JobId, row: number): void {
    const { history } = this.#jobs;
    this.workSeconds[job] = runSeconds(history, row);
    this.ending[job] = history.outcome[row] === unknown ? completed : history.outcome[row];
    const peakBytes = history.peakMemoryBytes[row];
    if (peakBytes > 0)
      this.needBytes[job] = Math.min(peakBytes, history.memoryBytes[row] || Infinity);
  }

  #inferFromIncidents(job: JobId): void {
    const { history, firstRows } = this.#jobs;
    const rows: number[] = [];
    for (let row = firstRows[job]; row !== NONE; row = nextRowOf(this.#jobs, row)) rows.push(row);
    const last = rows[rows.length - 1];
    this.#endingRow[job] = this.#isEnding(last) ? last : NONE;
    if (this.#isEnding(last)) this.#takeEnding(job, last);
    else this.#drawWork(job, rows);

    const enoughBytes =
      (history.outcome[last] !== outOfMemory && history.memoryBytes[last]) || Infinity;
    let tooFewBytes = 0;
    for (const row of rows) {
      const bytes = history.memoryBytes[row];
      if (history.outcome[row] !== outOfMemory || !(bytes < enoughBytes)) continue;
      tooFewBytes = Math.max(tooFewBytes, bytes);
    }
    if (tooFewBytes === 0 || this.needBytes[job] > tooFewBytes) return;
    const mostBytes = Math.min(enoughBytes, tooFewBytes * MOST_NEED_OVER_BOUND);
    const uniform = draw(this.#seed, Purpose.memoryNeed, job);
    this.needBytes[job] = logUniform(tooFewBytes, mostBytes, uniform);
    this.#isDrawn[job] = 1;
  }

  /** For a job that was never seen to end by itself. */
  #drawWork(job: JobId, rows: readonly number[]): void {
    const { history } = this.#jobs;
    let boundSeconds = 1;
    for (const row of rows) {
      const limitSeconds = history.outcome[row] === timeout ? history.limitSeconds[row] || 0 : 0;
      boundSeconds = Math.max(boundSeconds, runSeconds(history, row), limitSeconds);
    }
    const uniform = draw(this.#seed, Purpose.work, job);
    this.workSeconds[job] = logUniform(boundSeconds, boundSeconds * MOST_NEED_OVER_BOUND, uniform);
    this.ending[job] = rows.some((row) => history.outcome[row] === failed) ? failed : completed;
    this.#isDrawn[job] = 1;
  }
}

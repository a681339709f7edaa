import { widened } from "../core/columns.ts";
import type { AttemptId, JobId } from "../core/jobs.ts";
import { KeyIndex } from "../core/key-index.ts";
import type { View } from "../core/policies.ts";
import { RUN_BINS, type RunTimes, runBinOf } from "../core/run-times.ts";
import { DAY, HOUR, MINUTE } from "../core/units.ts";

type Known = Pick<View, "now" | "jobs" | "attempts">;

/** One body of evidence: the recent attempts that are like a job in some way. */
export interface Witness {
  readonly alike: "twins" | "user-and-limit" | "user" | "limit";
  readonly weight: number;
  /** It has half of that weight once it has seen this many attempts. */
  readonly halfCount: number;
  /** About how many of the latest attempts it remembers. */
  readonly memory: number;
  /** It counts half once it has had no news for this long. */
  readonly staleSeconds: number;
}

export interface OddsSettings {
  /** The first is of twins: jobs of one user, name, limit and size. */
  readonly witnesses: readonly Witness[];
  /** The weight of twins that still run, which show that they last at least so long. */
  readonly runningWeight: number;
}

/**
 * From `npm run bench -- tune-forecast`.
 * @public That search starts from these, in the built package.
 */
export const ODDS_SETTINGS: OddsSettings = {
  witnesses: [
    { alike: "twins", weight: 1.5, halfCount: 2, memory: 2, staleSeconds: 4 * HOUR },
    { alike: "twins", weight: 3, halfCount: 24, memory: 50, staleSeconds: 30 * DAY },
    { alike: "user-and-limit", weight: 0.5, halfCount: 4, memory: 6, staleSeconds: 42 * HOUR },
    { alike: "user", weight: 0.7, halfCount: 1, memory: 2.8, staleSeconds: MINUTE },
    { alike: "user", weight: 0.4, halfCount: 16, memory: 50, staleSeconds: 30 * DAY },
    { alike: "limit", weight: 0.5, halfCount: 16, memory: 500, staleSeconds: Infinity },
  ],
  runningWeight: 2.5,
};

/** With nothing else to go by, any order of magnitude up to the limit or a day is as likely. */
const GUESS_WEIGHT = 0.1;
const GUESS_AT_LIMIT = 0.25;
const GUESS_LAST_BIN = runBinOf(DAY);
/** Past this many records all are dropped, so that unique names cannot fill the memory. */
const MOST_RECORDS = 1 << 18;

/** A record is a count for each bin, and then these. */
const TOTAL = RUN_BINS;
const RUNNING = RUN_BINS + 1;
/** The counts are zero outside this range of bins, which for twins is mostly narrow. */
const FROM_BIN = RUN_BINS + 2;
const END_BIN = RUN_BINS + 3;
const WIDTH = RUN_BINS + 4;
const FADED = 0.002;

/**
 * Forecasts a whole distribution of run times, by pooling fading histograms of similar attempts.
 * A failed attempt counts with the time that it ran, so the chance of failing early is part of it.
 */
export class RunTimeOdds {
  readonly #settings: OddsSettings;
  #index = new KeyIndex();
  #records = new Float32Array(64 * WIDTH);
  /** By record: when it last had news, and when its running attempts started, on average. */
  #newsAt = new Float64Array(64);
  #meanStart = new Float64Array(64);

  constructor(settings: OddsSettings = ODDS_SETTINGS) {
    this.#settings = settings;
  }

  /** For a new engine, in which nothing runs yet. */
  forgetRunning(): void {
    for (let slot = 0; slot < this.#index.size; slot++) this.#records[slot * WIDTH + RUNNING] = 0;
  }

  started(view: Known, attempt: AttemptId): void {
    this.#countRunning(view, attempt, 1);
  }

  /** For an attempt that ran. */
  ended(view: Known, attempt: AttemptId): void {
    const { job, start, end } = view.attempts;
    const { witnesses } = this.#settings;
    const bin = runBinOf(end[attempt] - start[attempt]);
    this.#countRunning(view, attempt, -1);
    for (let witness = 0; witness < witnesses.length; witness++) {
      const slot = this.#intern(view, job[attempt], witness);
      this.#learn(slot * WIDTH, bin, 1 - 1 / witnesses[witness].memory);
      this.#newsAt[slot] = view.now;
    }
  }

  foresee(view: Known, job: JobId, times: RunTimes): void {
    const { witnesses } = this.#settings;
    const { chances } = times;
    const records = this.#records;
    times.limitTo(view.jobs.limitSeconds[job]);
    const { lastBin } = times;
    const guessedBins = (view.jobs.limitSeconds[job] > 0 ? lastBin : GUESS_LAST_BIN) + 1;
    const guess = (GUESS_WEIGHT * (1 - GUESS_AT_LIMIT)) / guessedBins;
    for (let bin = 0; bin <= lastBin; bin++) chances[bin] = bin < guessedBins ? guess : 0;
    chances[guessedBins - 1] += GUESS_WEIGHT * GUESS_AT_LIMIT;

    let twins = -1;
    let evidence = 0;
    for (let witness = 0; witness < witnesses.length; witness++) {
      const slot = this.#keyOf(view, job, witness).find();
      if (slot < 0) continue;
      if (witness === 0) twins = slot;
      const { weight, halfCount, staleSeconds } = witnesses[witness];
      const at = slot * WIDTH;
      const staleness = 1 + Math.max(0, view.now - this.#newsAt[slot]) / staleSeconds;
      const scale = weight / (staleness * (records[at + TOTAL] + halfCount));
      evidence += scale * records[at + TOTAL];
      const endBin = records[at + END_BIN] | 0;
      const shortEndBin = Math.min(endBin, lastBin);
      let short = 0;
      for (let bin = records[at + FROM_BIN] | 0; bin < shortEndBin; bin++) {
        const count = records[at + bin];
        short += count;
        chances[bin] += scale * count;
      }
      if (endBin > lastBin) chances[lastBin] += scale * Math.max(0, records[at + TOTAL] - short);
    }
    times.confidence = evidence / (evidence + GUESS_WEIGHT);
    if (twins >= 0) this.#heedRunning(twins, view.now, times);

    let total = 0;
    for (let bin = 0; bin <= lastBin; bin++) total += chances[bin];
    const scale = 1 / total;
    for (let bin = 0; bin <= lastBin; bin++) chances[bin] *= scale;
  }

  #learn(at: number, newBin: number, kept: number): void {
    const records = this.#records;
    const oldEndBin = records[at + END_BIN] | 0;
    let fromBin = newBin;
    let endBin = newBin + 1;
    let total = 1;
    for (let bin = records[at + FROM_BIN] | 0; bin < oldEndBin; bin++) {
      const count = records[at + bin] < FADED ? 0 : records[at + bin] * kept;
      records[at + bin] = count;
      if (count === 0) continue;
      total += count;
      if (bin < fromBin) fromBin = bin;
      if (bin >= endBin) endBin = bin + 1;
    }
    records[at + newBin]++;
    records[at + TOTAL] = total;
    records[at + FROM_BIN] = fromBin;
    records[at + END_BIN] = endBin;
  }

  /** Short attempts end first, so those that have ended would alone make their twins look short. */
  #heedRunning(slot: number, now: number, { chances, lastBin }: RunTimes): void {
    const running = this.#records[slot * WIDTH + RUNNING];
    if (running === 0) return;
    const firstBin = Math.min(lastBin, runBinOf(now - this.#meanStart[slot]));
    let beyond = 0;
    for (let bin = firstBin; bin <= lastBin; bin++) beyond += chances[bin];
    if (beyond === 0) return;
    const growth = 1 + (this.#settings.runningWeight * running) / (running + 1) / beyond;
    for (let bin = firstBin; bin <= lastBin; bin++) chances[bin] *= growth;
  }

  #countRunning(view: Known, attempt: AttemptId, sign: number): void {
    const slot = this.#intern(view, view.attempts.job[attempt], 0);
    const running = Math.max(0, this.#records[slot * WIDTH + RUNNING] + sign);
    this.#records[slot * WIDTH + RUNNING] = running;
    if (running === 0) return;
    const lead = view.attempts.start[attempt] - this.#meanStart[slot];
    this.#meanStart[slot] += (sign * lead) / running;
  }

  #intern(view: Known, job: JobId, witness: number): number {
    if (this.#index.size === MOST_RECORDS) {
      this.#index = new KeyIndex();
      this.#records.fill(0);
    }
    const slot = this.#keyOf(view, job, witness).intern();
    if (slot === this.#newsAt.length) {
      this.#records = widened(this.#records, 2 * slot * WIDTH);
      this.#newsAt = widened(this.#newsAt, 2 * slot);
      this.#meanStart = widened(this.#meanStart, 2 * slot);
    }
    return slot;
  }

  #keyOf({ jobs }: Known, job: JobId, witness: number): KeyIndex {
    const { alike } = this.#settings.witnesses[witness];
    const limitSeconds = jobs.askedLimitSeconds[job];
    const key = this.#index.begin(witness);
    if (alike === "limit") return key.and(Math.clz32(limitSeconds));
    key.and(jobs.user[job]);
    if (alike === "user") return key;
    key.and(limitSeconds);
    return alike === "twins" ? key.and(jobs.name[job]).and(jobs.cpus[job]) : key;
  }
}

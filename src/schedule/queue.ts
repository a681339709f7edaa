import { type JobId, NONE } from "../core/jobs.ts";
import { WHOLE } from "../core/nodes.ts";
import { TIERS } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { Entries, type Entry } from "./entry.ts";
import { type Lane, Lanes } from "./lanes.ts";

/** What a reservation leaves for the jobs that would pass it. */
export interface Window {
  /** A job that is expected to take no longer than this is gone in time. */
  seconds: number;
  /** A longer one must be no wider than this. */
  spareCpus: number;
  /** Jobs of this tier and above need not respect the reservation. */
  exemptTier: number;
}

/** Picks among the first jobs of the lanes: the highest score wins, within a tier. */
export type Preference = (job: JobId) => number;

/**
 * The waiting jobs in order: by tier, then by key, then by submission. A search for the next job
 * that fits costs by the number of different sizes that wait, and not by the number of jobs.
 */
export class Queue {
  readonly #view: View;
  readonly #entries: Entries;
  readonly #laneBySlot: (Lane | undefined)[] = [undefined];
  #lanes: Lanes;
  /** The lanes that hold jobs, narrowest first, and those that a search has yet to exhaust. */
  readonly #busy: Lane[] = [];
  readonly #open: Lane[] = [];
  /** Undefined until the search is asked for its first candidate. */
  #openCount: number | undefined = 0;
  /** No job that ever waited here had a lower one. */
  #lowestTier: number = TIERS.length;
  /** Undefined when it has to be worked out again. */
  #headLane: Lane | undefined;

  constructor(view: View) {
    this.#view = view;
    this.#entries = new Entries(view.jobs.state.length);
    this.#lanes = new Lanes(view);
  }

  get size(): number {
    return this.#entries.size;
  }

  /** The first job in order, or NONE. */
  get head(): JobId {
    if (this.#headLane === undefined) {
      for (const lane of this.#busy) {
        if (this.#headLane === undefined || leads(lane, this.#headLane)) this.#headLane = lane;
      }
    }
    return this.#headLane?.first?.handle ?? NONE;
  }

  add(job: JobId, key: number, seconds: number): void {
    const entry = this.#entries.lend(job);
    const lane = this.#lanes.of(job);
    entry.key = key;
    entry.seconds = seconds;
    entry.memoryBytes = lane.hasOwnMemory ? this.#view.jobs.memoryBytes[job] : 0;
    this.#laneBySlot[entry.slot] = lane;
    if (lane.first === undefined) this.#enlist(lane);
    lane.insert(entry);
    if (this.#headLane !== undefined && leads(lane, this.#headLane)) this.#headLane = lane;
  }

  /** Says whether the job was here. */
  remove(job: JobId): boolean {
    const entry = this.#entries.of(job);
    if (entry === undefined) return false;
    const lane = this.#laneOf(entry);
    if (lane === this.#headLane && entry === lane.first) this.#headLane = undefined;
    if (entry === lane.passedOver) lane.passedOver = entry.previous();
    lane.remove(entry);
    this.#entries.takeBack(entry);
    if (lane.first === undefined) this.#delist(lane);
    return true;
  }

  /** Gives a waiting job a new key. */
  move(job: JobId, key: number): void {
    const entry = this.#entries.of(job) as Entry;
    if (key === entry.key) return;
    this.#laneOf(entry).move(entry, key);
    this.#headLane = undefined;
  }

  /** Gives every job a new key. */
  reorder(keyOf: (job: JobId) => number): void {
    for (const { handle } of this.#all()) this.move(handle, keyOf(handle));
  }

  /** Sorts the jobs into lanes again, for a cluster that has changed its shape. */
  reclassify(): void {
    this.#lanes = new Lanes(this.#view);
    for (const { handle, key, seconds } of this.#all()) {
      this.remove(handle);
      this.add(handle, key, seconds);
    }
  }

  /** Begins a search, and returns the lowest tier with a job that might fit, or one above the highest. */
  beginSearch(): number {
    const mostCpus = this.#view.cluster.free.cpus / WHOLE;
    let lowestTier: number = TIERS.length;
    this.#openCount = undefined;
    for (let index = 0; index < this.#busy.length && lowestTier > this.#lowestTier; index++) {
      const lane = this.#busy[index];
      if (lane.cpus > mostCpus) break;
      if (lane.tier < lowestTier) lowestTier = lane.tier;
    }
    return lowestTier;
  }

  /** The first job that might fit and has not been ruled out, or NONE. */
  nextCandidate(window: Window, preference?: Preference): JobId {
    this.#openCount ??= this.#openLanes(window);
    let best: Entry | undefined;
    let bestTier = -1;
    let bestScore = 0;
    for (let index = 0; index < this.#openCount; ) {
      const lane = this.#open[index];
      const entry = this.#firstThatMightFit(lane, window);
      if (entry === undefined) {
        this.#open[index] = this.#open[--this.#openCount];
        continue;
      }
      index++;
      const score = preference === undefined ? 0 : preference(entry.handle);
      const lead = lane.tier - bestTier || score - bestScore;
      if (lead < 0 || (lead === 0 && best?.precedes(entry))) continue;
      best = entry;
      bestTier = lane.tier;
      bestScore = score;
    }
    return best === undefined ? NONE : best.handle;
  }

  /** The job does not fit, so for the rest of this search nor does any like it. */
  ruleOut(job: JobId): void {
    const entry = this.#entries.of(job) as Entry;
    this.#laneOf(entry).shortBelowBytes = entry.memoryBytes;
  }

  /** The same for a job that fits now, but not beside the reservation. */
  ruleOutIfLong(job: JobId): void {
    const entry = this.#entries.of(job) as Entry;
    this.#laneOf(entry).longBelowBytes = entry.memoryBytes;
  }

  /** The search goes on past this job, though others like it may yet be taken. */
  passOver(job: JobId): void {
    const entry = this.#entries.of(job) as Entry;
    this.#laneOf(entry).passedOver = entry;
  }

  /** Most lanes of a busy cluster are too wide and too long for the window, and go no further. */
  #openLanes({ seconds, spareCpus, exemptTier }: Window): number {
    const busy = this.#busy;
    const mostCpus = this.#view.cluster.free.cpus / WHOLE;
    let count = 0;
    for (let index = 0; index < busy.length && busy[index].cpus <= mostCpus; index++) {
      const lane = busy[index];
      const mustBeShort = lane.tier < exemptTier && lane.cpus * WHOLE > spareCpus;
      if (mustBeShort && lane.leastSeconds > seconds) continue;
      lane.shortBelowBytes = lane.longBelowBytes = Infinity;
      lane.passedOver = undefined;
      this.#open[count++] = lane;
    }
    return count;
  }

  #firstThatMightFit(lane: Lane, window: Window): Entry | undefined {
    const { free } = this.#view.cluster;
    if (lane.cpus * WHOLE > free.cpus || lane.gpus * WHOLE > Math.max(0, free.gpus))
      return undefined;
    const freeBytes = Math.max(0, free.memoryBytes) / WHOLE + 1;
    lane.shortSeconds = lane.tier >= window.exemptTier ? Infinity : window.seconds;
    lane.shortBelowBytes = Math.min(lane.shortBelowBytes, freeBytes);
    lane.longBelowBytes =
      lane.cpus * WHOLE > window.spareCpus
        ? 0
        : Math.min(lane.longBelowBytes, lane.shortBelowBytes);
    return lane.firstWithin(lane, lane.passedOver);
  }

  #all(): Entry[] {
    const all: Entry[] = [];
    for (const lane of this.#busy) {
      for (let entry = lane.first; entry !== undefined; entry = entry.next()) all.push(entry);
    }
    return all;
  }

  #laneOf(entry: Entry): Lane {
    return this.#laneBySlot[entry.slot] as Lane;
  }

  #enlist(lane: Lane): void {
    const busy = this.#busy;
    let index = busy.push(lane) - 1;
    for (; index > 0 && busy[index - 1].cpus > lane.cpus; index--) busy[index] = busy[index - 1];
    busy[index] = lane;
    if (lane.tier < this.#lowestTier) this.#lowestTier = lane.tier;
  }

  #delist(lane: Lane): void {
    const busy = this.#busy;
    for (let index = busy.indexOf(lane) + 1; index < busy.length; index++) {
      busy[index - 1] = busy[index];
    }
    busy.pop();
  }
}

function leads(lane: Lane, other: Lane): boolean {
  if (lane.tier !== other.tier) return lane.tier > other.tier;
  return (lane.first as Entry).precedes(other.first as Entry);
}

import type { Slice } from "../core/decisions.ts";
import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import { type Fit, WHOLE } from "../core/nodes.ts";
import type { View } from "../core/policies.ts";
import { Entries, type Entry } from "./entry.ts";
import { Ranking } from "./ranking.ts";

/** Up to this many nodes, it is quicker to visit them all than to count attempts afresh. */
const FEW_NODES = 8;

/**
 * When one waiting job is expected to fit, and what is spare beside it then. It pictures each node
 * as it will be once the attempts up to some point in the order of expected ends have gone, and
 * moves that point as things change, so an event costs the same on a cluster of any size.
 */
export class Reservation {
  /** The earliest expected start, or Infinity if the nodes that are up cannot hold the job. */
  time: number = Infinity;
  readonly #view: View;
  readonly #entries: Entries;
  readonly #byEnd = new Ranking();
  #job: JobId = NONE;
  #memoryBytes = NaN;
  #fit: Fit | undefined;
  /** The last attempt that is pictured as gone, and what all those give back, node by node. */
  #lastGone: Entry | undefined;
  #given = new Float64Array(0);
  #givenCpus = 0;
  /** How many times over the job fits in the picture. */
  #share = NaN;
  #mayMoveEarlier = false;

  constructor(view: View) {
    this.#view = view;
    this.#entries = new Entries(view.attempts.state.length);
    this.nodesChanged();
  }

  /** The attempt that is expected to end first, with that time as its key. */
  get firstToEnd(): Entry | undefined {
    return this.#byEnd.first;
  }

  /** No job of more CPUs than this can run past the reservation. */
  get spareCpus(): number {
    const { cluster, jobs } = this.#view;
    return cluster.free.cpus + this.#givenCpus - jobs.cpus[this.#job];
  }

  nodesChanged(): void {
    this.#given = new Float64Array(3 * this.#view.cluster.nodes.length);
    this.#givenCpus = 0;
    this.#lastGone = undefined;
    this.#fit = undefined;
  }

  occupied(attempt: AttemptId, expectedEnd: number): void {
    const entry = this.#entries.lend(attempt);
    entry.key = expectedEnd;
    entry.memoryBytes = entry.seconds = 0;
    this.#byEnd.insert(entry);
    const given = this.#isGone(entry) ? 1 : 0;
    this.#redraw(attempt, given, given - 1);
  }

  vacated(attempt: AttemptId): void {
    const entry = this.#entries.of(attempt) as Entry;
    const given = this.#isGone(entry) ? -1 : 0;
    this.#redraw(attempt, given, given + 1);
    if (entry.key >= this.time) this.#mayMoveEarlier = true;
    if (entry === this.#lastGone) this.#lastGone = entry.previous();
    this.#byEnd.remove(entry);
    this.#entries.takeBack(entry);
  }

  expectLater(attempt: AttemptId, expectedEnd: number): void {
    this.vacated(attempt);
    this.occupied(attempt, expectedEnd);
  }

  /** A job that leaves the queue may come back at another size. */
  dequeued(job: JobId): void {
    if (job === this.#job) this.#fit = undefined;
  }

  /** Makes this the job that is waited for, and brings `time` up to date. */
  holdFor(job: JobId, memoryBytes: number): void {
    if (this.#fit === undefined || job !== this.#job || memoryBytes !== this.#memoryBytes) {
      this.#begin(job, memoryBytes);
    }
    if (this.#mayMoveEarlier) {
      while (this.#lastGone !== undefined && this.#share >= WHOLE) this.#retreat(this.#lastGone);
      this.#mayMoveEarlier = false;
    }
    let next = this.#lastGone === undefined ? this.#byEnd.first : this.#lastGone.next();
    while (next !== undefined && this.#share < WHOLE) next = this.#advance(next);
    // An attempt that has outlived its estimate may end at any moment.
    const time = Math.max(this.#view.now, this.#lastGone?.key ?? -Infinity);
    while (next !== undefined && next.key <= time) next = this.#advance(next);
    this.time = this.#share < WHOLE ? Infinity : time;
  }

  /** Whether another job could stay in this place past `time` and leave room enough. */
  leavesRoom(job: JobId, memoryBytes: number, placement: readonly Slice[]): boolean {
    const { cpus, gpus } = this.#view.jobs;
    let share = this.#share;
    for (const { node, share: part } of placement) {
      share += this.#shareOn(node, -part * cpus[job], -part * memoryBytes, -part * gpus[job]);
      share -= this.#shareOn(node, 0, 0, 0);
    }
    return share >= WHOLE;
  }

  #begin(job: JobId, memoryBytes: number): void {
    const { cluster } = this.#view;
    const fit = cluster.fitOf(job, memoryBytes);
    this.#fit = undefined;
    if (cluster.nodes.length > FEW_NODES) {
      while (this.#lastGone !== undefined) this.#retreat(this.#lastGone);
    }
    this.#job = job;
    this.#memoryBytes = memoryBytes;
    this.#fit = fit;
    this.#mayMoveEarlier = true;
    if (this.#lastGone === undefined) {
      this.#share = fit.shareFree();
      return;
    }
    this.#share = 0;
    for (let node = 0; node < cluster.nodes.length; node++) {
      this.#share += this.#shareOn(node, 0, 0, 0);
    }
  }

  #isGone(entry: Entry): boolean {
    return this.#lastGone !== undefined && !this.#lastGone.precedes(entry);
  }

  #advance(entry: Entry): Entry | undefined {
    this.#redraw(entry.handle, 1, 1);
    this.#lastGone = entry;
    return entry.next();
  }

  #retreat(entry: Entry): void {
    this.#redraw(entry.handle, -1, -1);
    this.#lastGone = entry.previous();
  }

  /**
   * Counts an attempt's resources as `given` back (1) or no longer so (-1), and corrects the share
   * for a picture that has `gained` (1) or lost (-1) them. What is really free counts in it too.
   */
  #redraw(attempt: AttemptId, given: number, gained: number): void {
    const mustRecount = gained !== 0 && this.#fit !== undefined;
    if (given === 0 && !mustRecount) return;
    const { attempts, cluster } = this.#view;
    const placement = cluster.placementOf(attempt);
    for (let slice = 0; slice < placement.length; slice++) {
      const { node, share } = placement[slice];
      const cpus = share * attempts.cpus[attempt];
      const memoryBytes = share * attempts.packedMemoryBytes[attempt];
      const gpus = share * attempts.gpus[attempt];
      this.#given[3 * node] += given * cpus;
      this.#given[3 * node + 1] += given * memoryBytes;
      this.#given[3 * node + 2] += given * gpus;
      this.#givenCpus += given * cpus;
      if (!mustRecount) continue;
      const before = this.#shareOn(node, -gained * cpus, -gained * memoryBytes, -gained * gpus);
      this.#share += this.#shareOn(node, 0, 0, 0) - before;
    }
  }

  /** The share of the job that a node holds in the picture, if it had this much more. */
  #shareOn(node: NodeId, cpus: number, memoryBytes: number, gpus: number): number {
    const free = this.#view.cluster.freeByNode;
    const given = this.#given;
    return (this.#fit as Fit).shareOn(
      node,
      free.cpus[node] + given[3 * node] + cpus,
      free.memoryBytes[node] + given[3 * node + 1] + memoryBytes,
      free.gpus[node] + given[3 * node + 2] + gpus,
    );
  }
}

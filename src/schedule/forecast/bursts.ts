import { widenColumns } from "../../core/columns.ts";
import { type JobId, NONE } from "../../core/jobs.ts";
import { KeyIndex } from "../../core/key-index.ts";
import type { View } from "../../core/policies.ts";
import { RunTimes } from "../../core/run-times.ts";

/** Waiting jobs that nothing known tells apart. They share one forecast, and go in turn. */
export class Burst {
  first: JobId = NONE;
  last: JobId = NONE;
  count: number = 0;
  /** Its neighbours in a ring of the same user's bursts. */
  before: Burst = this;
  after: Burst = this;
  readonly times: RunTimes = new RunTimes();
  foreseenAt: number = NaN;
  meanSeconds: number = NaN;
  /** What a second of one job's wait is expected to add to the sum of slowdowns. */
  worth: number = NaN;
  /** The largest share of any of the cluster's resources that one job takes. */
  size: number = NaN;
  /** What it was last counted as in the backlog. */
  backlogSeconds: number = 0;
}

/** By job. */
class Links {
  kind: Int32Array = new Int32Array(0);
  before: Int32Array = new Int32Array(0);
  after: Int32Array = new Int32Array(0);
}

/** Gathers the waiting jobs into bursts, so that a sweep of any length costs as much as one job. */
export class Bursts {
  readonly #view: View;
  readonly #kinds = new KeyIndex();
  readonly #byKind: (Burst | undefined)[] = [];
  readonly #byUser = new Map<number, Burst>();
  readonly #spare: Burst[] = [];
  readonly #links = new Links();

  constructor(view: View) {
    this.#view = view;
    widenColumns(this.#links, view.jobs.state.length);
  }

  /** Equal for the jobs that would share a burst. It holds from when the job last joined one. */
  kindOf(job: JobId): number {
    return this.#links.kind[job];
  }

  of(job: JobId): Burst {
    return this.#byKind[this.#links.kind[job]] as Burst;
  }

  /** The next job in the same burst, or NONE. */
  after(job: JobId): JobId {
    return this.#links.after[job];
  }

  /** One of the user's bursts: another at each call, going round them all. */
  nextOf(user: number): Burst | undefined {
    const burst = this.#byUser.get(user);
    if (burst !== undefined && burst.after !== burst) this.#byUser.set(user, burst.after);
    return burst;
  }

  /** A job joins at the back, unless it is older than them all, as a retry is. */
  add(job: JobId): Burst {
    const links = this.#links;
    if (job >= links.kind.length) widenColumns(links, 2 * job);
    const kind = this.#kindNow(job);
    const burst = this.#byKind[kind] ?? this.#open(kind, this.#view.jobs.user[job]);
    links.kind[job] = kind;
    const before = job < burst.first ? NONE : burst.last;
    const after = job < burst.first ? burst.first : NONE;
    this.#join(burst, before, job);
    this.#join(burst, job, after);
    burst.count++;
    return burst;
  }

  remove(job: JobId): void {
    const burst = this.of(job);
    this.#join(burst, this.#links.before[job], this.#links.after[job]);
    if (--burst.count === 0) this.#close(burst, job);
  }

  #join(burst: Burst, before: JobId, after: JobId): void {
    if (before === NONE) burst.first = after;
    else this.#links.after[before] = after;
    if (after === NONE) burst.last = before;
    else this.#links.before[after] = before;
  }

  #open(kind: number, user: number): Burst {
    const burst = this.#spare.pop() ?? new Burst();
    const next = this.#byUser.get(user) ?? burst;
    if (next === burst) this.#byUser.set(user, burst);
    burst.before = next.before;
    burst.after = next;
    burst.before.after = next.before = burst;
    this.#byKind[kind] = burst;
    return burst;
  }

  #close(burst: Burst, job: JobId): void {
    const user = this.#view.jobs.user[job];
    if (burst.after === burst) this.#byUser.delete(user);
    else if (this.#byUser.get(user) === burst) this.#byUser.set(user, burst.after);
    burst.before.after = burst.after;
    burst.after.before = burst.before;
    burst.before = burst.after = burst;
    this.#byKind[this.#links.kind[job]] = undefined;
    this.#spare.push(burst);
  }

  #kindNow(job: JobId): number {
    const { jobs, cluster } = this.#view;
    const key = this.#kinds.begin(jobs.user[job]).and(jobs.name[job]).and(jobs.tier[job]);
    key.and(jobs.cpus[job]).and(jobs.limitSeconds[job]).and(jobs.gpus[job]);
    key.and(jobs.nodeCount[job]).and(jobs.queue[job]);
    if (cluster.total.memoryBytes < Infinity) key.and(jobs.memoryBytes[job]);
    for (const gate of this.#view.gatesOf(job)) key.and(gate);
    return key.intern();
  }
}

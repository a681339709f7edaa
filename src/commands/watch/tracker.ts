import { type JobId, NONE } from "../../core/jobs.ts";
import { HOUR, MINUTE } from "../../core/units.ts";
import type { Sighting } from "./sightings.ts";

/** Accounting runs behind the queue, and the clocks of their hosts differ. */
const SLACK_SECONDS = 5 * MINUTE;
/** How long to wait for the accounting of a job that has left the queue. */
const PATIENCE_SECONDS = { waiting: 2 * MINUTE, running: 6 * HOUR };

/** One attempt that is being followed. The engine takes each as a job of its own. */
export interface Followed {
  seen: Sighting;
  /** NONE until the engine has been told of it. */
  job: JobId;
  /** When it was first missed in the queue. */
  goneAt?: number;
}

export interface Step {
  readonly at: number;
  readonly kind: "submitted" | "started" | "ended";
  readonly attempt: Followed;
}

const ORDER = { submitted: 0, started: 1, ended: 2 };

/** Turns overlapping looks at the queue and the accounting into what has happened since the last. */
export class Tracker {
  readonly #open = new Map<string, Followed>();
  /** The latest ended attempt under each id, for as long as the accounting may repeat it. */
  readonly #closed = new Map<string, Sighting>();
  #steps: Step[] = [];
  #lookedAt: number;

  constructor(from: number) {
    this.#lookedAt = from + SLACK_SECONDS;
  }

  /** From when the accounting is to be asked for. */
  get from(): number {
    let earliest = this.#lookedAt;
    for (const { goneAt, seen } of this.#open.values()) {
      if (goneAt !== undefined && seen.start > 0) earliest = Math.min(earliest, goneAt);
    }
    return earliest - SLACK_SECONDS;
  }

  get open(): Iterable<Followed> {
    return this.#open.values();
  }

  /** `live` was listed before `ended`, so a job in both has ended in between or been requeued. */
  advance(live: readonly Sighting[], ended: readonly Sighting[], now: number): Step[] {
    const { from } = this;
    for (const seen of ended) this.#close(seen, from);
    const liveIds = new Set(live.map(({ id }) => id));
    for (const [id, attempt] of this.#open) if (!liveIds.has(id)) this.#miss(attempt, now);
    for (const seen of live) this.#see(seen, now);
    this.#lookedAt = now;
    for (const [id, { ending }] of this.#closed)
      if (Number(ending?.at) < from - HOUR) this.#closed.delete(id);

    const steps = this.#steps.sort(
      (one, other) => one.at - other.at || ORDER[one.kind] - ORDER[other.kind],
    );
    this.#steps = [];
    return steps;
  }

  /** Whether this is the attempt that has ended under its id, or one before it. */
  #isOver({ id, submit }: Sighting): boolean {
    const last = this.#closed.get(id);
    return last !== undefined && (submit <= last.submit || submit < Number(last.ending?.at));
  }

  #close(seen: Sighting, from: number): void {
    const end = Number(seen.ending?.at);
    if (this.#isOver(seen) || end < from) return;
    const open = this.#open.get(seen.id);
    const isOpenOne =
      open !== undefined && (open.seen.submit < end || open.seen.submit === seen.submit);
    const attempt = this.#update(isOpenOne ? open : undefined, seen);
    this.#steps.push({ at: Math.max(end, seen.submit, seen.start || 0), kind: "ended", attempt });
    if (isOpenOne) this.#open.delete(seen.id);
    this.#closed.set(seen.id, seen);
  }

  #see(seen: Sighting, now: number): void {
    if (this.#isOver(seen)) return;
    const open = this.#open.get(seen.id);
    // It was requeued, and its next attempt waits until the accounting has the end of this one.
    if (open && open.seen.start > 0 && seen.submit > open.seen.start) this.#miss(open, now);
    else this.#open.set(seen.id, this.#update(open, seen));
  }

  #update(open: Followed | undefined, seen: Sighting): Followed {
    const attempt: Followed = open ?? { seen, job: NONE };
    if (!open) this.#steps.push({ at: seen.submit, kind: "submitted", attempt });
    if (seen.start > 0 && !(open && open.seen.start > 0)) {
      this.#steps.push({ at: Math.max(seen.start, seen.submit), kind: "started", attempt });
    }
    attempt.seen = seen;
    attempt.goneAt = undefined;
    return attempt;
  }

  /** A waiting task of an array that is cancelled leaves no trace at all. */
  #miss(attempt: Followed, now: number): void {
    attempt.goneAt ??= this.#lookedAt;
    const hasRun = attempt.seen.start > 0;
    if (now - attempt.goneAt < PATIENCE_SECONDS[hasRun ? "running" : "waiting"]) return;
    attempt.seen = {
      ...attempt.seen,
      ending: { at: attempt.goneAt, outcome: hasRun ? "unknown" : "cancelled" },
    };
    this.#steps.push({ at: now, kind: "ended", attempt });
    this.#open.delete(attempt.seen.id);
  }
}

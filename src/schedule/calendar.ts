import type { JobId } from "../core/jobs.ts";
import type { Resources } from "../core/nodes.ts";
import { type Need, Profile } from "./profile.ts";

/** A job's slot: one that is promised, or one that it is running in. */
export class Booking implements Need {
  readonly job: JobId;
  readonly cpus: number;
  readonly memoryBytes: number;
  readonly gpus: number;
  seconds: number;
  /** Infinity while the nodes that are up could not hold it. */
  start: number = Infinity;
  /** Counts up with each change of any booking. */
  stamp: number = 0;

  constructor(job: JobId, { cpus, memoryBytes, gpus, seconds }: Need) {
    this.job = job;
    this.cpus = cpus;
    this.memoryBytes = memoryBytes;
    this.gpus = gpus;
    this.seconds = seconds;
  }
}

/** The times between which room has been given back. */
class Stretch {
  from: number = Infinity;
  to: number = -Infinity;

  cover(from: number, to: number): void {
    if (from < this.from) this.from = from;
    if (to > this.to) this.to = to;
  }

  clear(): void {
    this.from = Infinity;
    this.to = -Infinity;
  }
}

/** Promised starts that never overlap beyond the capacity, and only ever move earlier. */
export class Calendar {
  /** In order of precedence. */
  readonly promised: Booking[] = [];
  readonly #profile = new Profile();
  /** A booking can move only into room that was given back since it was last looked at. */
  readonly #freedLately = new Stretch();
  readonly #freedBefore = new Stretch();
  #stamp = 0;

  /** Starts over, with only the slots of running jobs. */
  reset(now: number, total: Resources, running: Iterable<Booking>): void {
    this.promised.length = 0;
    this.#profile.reset(now, total);
    for (const booking of running) this.hold(booking);
  }

  advanceTo(now: number): void {
    this.#profile.advanceTo(now);
  }

  /** The earliest start that moves nobody, if it is before `before`; else Infinity. */
  earliest(need: Need, before: number): number {
    return this.#profile.earliest(need, -Infinity, before, Infinity);
  }

  hold(booking: Booking): void {
    this.#profile.change(booking, booking.start, booking.start + booking.seconds, -1);
  }

  promise(booking: Booking): void {
    booking.start = this.earliest(booking, Infinity);
    booking.stamp = this.#stamp++;
    this.hold(booking);
    this.promised.push(booking);
  }

  /** Gives back what is left of a slot, then moves each later start as early as it will go. */
  release(booking: Booking, now: number): void {
    this.#free(booking, Math.max(now, booking.start), booking.start + booking.seconds);
    const [lately, before] = [this.#freedLately, this.#freedBefore];
    before.cover(lately.from, lately.to);
    lately.clear();
    if (before.from === Infinity) return;
    for (const later of this.promised) {
      const from = Math.min(before.from, lately.from);
      if (later.start <= now || later.start <= from || later.start === Infinity) continue;
      const to = Math.max(before.to, lately.to);
      const start = this.#profile.earliest(later, from - later.seconds, to, later.start);
      if (start < later.start) this.#move(later, start);
    }
    before.clear();
  }

  #free(booking: Booking, from: number, to: number): void {
    if (!(to > from)) return;
    this.#profile.change(booking, from, to, 1);
    this.#freedLately.cover(from, to);
  }

  #move(booking: Booking, start: number): void {
    const end = start + booking.seconds;
    this.#profile.change(booking, start, Math.min(end, booking.start), -1);
    this.#free(booking, Math.max(end, booking.start), booking.start + booking.seconds);
    booking.start = start;
    booking.stamp = this.#stamp++;
  }
}

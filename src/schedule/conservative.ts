import { type AttemptId, type JobId, NONE, type NodeId } from "../core/jobs.ts";
import { TIERS } from "../core/outcome.ts";
import { numberParameter } from "../core/parameters.ts";
import type { Plan, PolicyContext, Schedule, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { Booking, Calendar } from "./calendar.ts";
import { limitOf, overrunEnd, Passing, UNLIMITED_SECONDS } from "./passing.ts";
import { Queue } from "./queue.ts";

const RESERVED = reason("reserved", "its reserved time had come");
const IN_A_GAP = reason("in-a-gap", "it fitted between the reservations of others");

/** Each end costs by the square of the reservations, so a far longer queue gets only a few. */
const MOST_RESERVATIONS = 2000;
const RESERVATIONS_OF_A_LONG_QUEUE = 32;
/** It also costs by the running jobs, so past this many a queue counts as long far sooner. */
const MANY_RUNNING = 400;
/** Each round earns this many bookings towards starting over, on top of some that are free. */
const BOOKINGS_PER_ROUND = 2;
const FREE_BOOKINGS = 10_000;

/** Conservative backfilling: each job is promised a start, and no later job may delay it. */
class Conservative implements Schedule {
  readonly #view: View;
  readonly #mostReservations: number;
  readonly #calendar = new Calendar();
  readonly #unbooked: Queue;
  /** The calendar adds up all nodes. This guards a job that is due but finds the room scattered. */
  readonly #passing: Passing;
  readonly #running = new Map<AttemptId, Booking>();
  readonly #ended: Booking[] = [];
  #starting: Booking | undefined;
  #nextStart = Infinity;
  /** Whether something has happened that the calendar did not allow for. */
  #isStale = true;
  /** Whether a start has come late. On many nodes that is usual, and is mended only now and then. */
  #isBehind = false;
  #bookingsEarned = FREE_BOOKINGS;

  constructor(context: PolicyContext) {
    this.#view = context.view;
    this.#mostReservations = numberParameter(context, "reservations", MOST_RESERVATIONS, [1, 1e6]);
    this.#unbooked = new Queue(context.view);
    this.#passing = new Passing(context.view);
  }

  queued(job: JobId): void {
    const { tier } = this.#view.jobs;
    const last = this.#calendar.promised.at(-1);
    if (last !== undefined && tier[job] > tier[last.job]) this.#isStale = true;
    this.#unbooked.add(job, 0, limitOf(this.#view, job));
  }

  dequeued(job: JobId): void {
    this.#passing.reservation.dequeued(job);
    if (this.#unbooked.remove(job)) return;
    const { promised } = this.#calendar;
    promised.splice(
      promised.findIndex((booking) => booking.job === job),
      1,
    );
    if (job !== this.#starting?.job) this.#isStale = true;
  }

  occupied(attempt: AttemptId): void {
    const { attempts, now } = this.#view;
    const booking =
      this.#starting ?? this.#bookingOf(attempts.job[attempt], attempts.packedMemoryBytes[attempt]);
    if (this.#starting === undefined) this.#isStale = true;
    booking.start = now;
    this.#running.set(attempt, booking);
    this.#passing.occupied(attempt);
  }

  vacated(attempt: AttemptId): void {
    if (!this.#isStale) this.#ended.push(this.#running.get(attempt) as Booking);
    this.#running.delete(attempt);
    this.#passing.reservation.vacated(attempt);
  }

  nodeChanged(node: NodeId): void {
    this.#isStale = true;
    this.#passing.reservation.nodesChanged();
    if (node === NONE) this.#unbooked.reclassify();
  }

  pass(plan: Plan): void {
    const { now } = this.#view;
    this.#bookingsEarned += BOOKINGS_PER_ROUND;
    this.#isBehind ||= this.#nextStart < now;
    const mayMend = this.#bookingsEarned >= this.#running.size + this.#calendar.promised.length;
    const wasStale = this.#isStale || (this.#isBehind && mayMend);
    if (wasStale) this.#startOver();
    this.#calendar.advanceTo(now);
    this.#bookWaiting(plan);
    // The order of simultaneous ends decides who gets the room, so it must not be the backend's.
    if (this.#ended.length > 1) {
      this.#ended.sort((one, other) => other.start - one.start || other.stamp - one.stamp);
    }
    for (let ended = this.#ended.pop(); ended !== undefined; ended = this.#ended.pop()) {
      this.#calendar.release(ended, now);
    }
    const blocked = this.#startDue(plan);
    if (blocked !== NONE && !wasStale && mayMend) {
      this.#isStale = true;
      this.pass(plan);
      return;
    }
    if (this.#unbooked.size > 0) this.#fillGaps(plan, blocked);
  }

  #bookingOf(job: JobId, memoryBytes: number): Booking {
    const { cpus, gpus } = this.#view.jobs;
    const seconds = limitOf(this.#view, job);
    return new Booking(job, { cpus: cpus[job], memoryBytes, gpus: gpus[job], seconds });
  }

  #startOver(): void {
    const view = this.#view;
    this.#bookingsEarned -= this.#running.size + this.#calendar.promised.length;
    for (const { job, seconds } of this.#calendar.promised) this.#unbooked.add(job, 0, seconds);
    for (const booking of this.#running.values()) {
      const { start, seconds } = booking;
      if (view.now >= start + seconds) booking.seconds = overrunEnd(start, view.now) - start;
    }
    const running = view.cluster.placesJobs ? [] : this.#running.values();
    this.#calendar.reset(view.now, view.cluster.total, running);
    this.#ended.length = 0;
    this.#isStale = this.#isBehind = false;
  }

  #bookWaiting(plan: Plan): void {
    const { promised } = this.#calendar;
    const crowding = Math.max(1, this.#running.size / MANY_RUNNING);
    const isLong =
      (promised.length + this.#unbooked.size) * crowding * crowding > this.#mostReservations;
    const most = Math.min(
      this.#mostReservations,
      isLong ? RESERVATIONS_OF_A_LONG_QUEUE / crowding : Infinity,
    );
    while (this.#unbooked.size > 0 && promised.length < most && !this.#view.cluster.placesJobs) {
      const job = this.#unbooked.head;
      this.#unbooked.remove(job);
      this.#calendar.promise(this.#bookingOf(job, plan.packedMemoryBytes(job)));
    }
  }

  /** Returns the first job whose time has come in vain, or NONE. */
  #startDue(plan: Plan): JobId {
    const { now } = this.#view;
    const { promised } = this.#calendar;
    let blocked = NONE;
    let nextStart = Infinity;
    for (let index = 0; index < promised.length; index++) {
      const booking = promised[index];
      if (booking.start > now) nextStart = Math.min(nextStart, booking.start);
      else if (this.#start(plan, booking, blocked)) index--;
      else if (blocked === NONE) blocked = booking.job;
    }
    if (nextStart - now < UNLIMITED_SECONDS / 2) plan.wakeAt(nextStart);
    this.#nextStart = blocked === NONE ? nextStart : now;
    return blocked;
  }

  #fillGaps(plan: Plan, blocked: JobId): void {
    const { now } = this.#view;
    const unbooked = this.#unbooked;
    unbooked.beginSearch();
    while (!plan.isFull) {
      this.#passing.protectNobody();
      const job = unbooked.nextCandidate(this.#passing);
      if (job === NONE) return;
      const booking = this.#bookingOf(job, plan.packedMemoryBytes(job));
      const hasGap = this.#calendar.earliest(booking, now + 1e-3) === now;
      if (hasGap && this.#start(plan, booking, blocked, IN_A_GAP)) this.#calendar.hold(booking);
      else unbooked.ruleOut(job);
    }
  }

  #start(plan: Plan, booking: Booking, blocked: JobId, why = RESERVED): boolean {
    if (plan.isFull) return false;
    if (blocked === NONE) this.#passing.protectNobody();
    else this.#passing.protect(plan, blocked, TIERS.length);
    this.#starting = booking;
    const hasStarted = this.#passing.start(plan, booking.job, why);
    this.#starting = undefined;
    return hasStarted;
  }
}

export function conservative(context: PolicyContext): Schedule {
  return new Conservative(context);
}

import { existsSync } from "node:fs";
import type { Levers } from "../../backend/slurm/watch/levers.ts";
import { SurroundingsError } from "../../core/errors.ts";
import { DAY, formatDuration, HOUR, MINUTE } from "../../core/units.ts";
import type { Deed, Deeds } from "./deeds.ts";
import { exemptionFor, KEEP_MARK, objectionToRequeue, objectionToStop } from "./objections.ts";
import type { Terms } from "./options.ts";
import type { Signs } from "./signs.ts";
import type { DrainWish, RequeueWish, StopWish, Wish } from "./wishes.ts";
import type { Upshot } from "./wording.ts";

/** Within this time, a job's id is still that job's, and a node's return to service stands. */
export const MEMORY_SECONDS: number = 7 * DAY;
const MOST_REQUEUES = 3;
/** By then the owner may have moved on, and most controllers have forgotten the job. */
const LATEST_REQUEUE_SECONDS = 10 * MINUTE;

const withheld = (detail: string, stays: boolean = false): Upshot => ({
  result: "withheld",
  detail,
  stays,
});

/** Carries out wishes as far as the terms allow, and only while no person has stepped in. */
export class Operator {
  readonly #terms: Terms;
  readonly #levers: Levers;
  readonly #deeds: Deeds;
  readonly #signs: Pick<Signs, "wasResubmitted" | "lastFailureOn">;

  constructor(
    terms: Terms,
    levers: Levers,
    deeds: Deeds,
    signs: Pick<Signs, "wasResubmitted" | "lastFailureOn">,
  ) {
    this.#terms = terms;
    this.#levers = levers;
    this.#deeds = deeds;
    this.#signs = signs;
  }

  get isSwitchedOff(): boolean {
    return existsSync(this.#terms.offSwitch);
  }

  /** Nothing comes of a wish that has been met, or has lost its point. */
  async pursue(wish: Wish, now: number): Promise<Upshot | undefined> {
    if (wish.action === "stop" && wish.attempt.seen.ending) return undefined;
    const exemption = exemptionFor(wish, this.#terms.exemptions);
    if (exemption) return withheld(`${exemption.text} is exempt`);
    try {
      if (wish.action === "requeue") return await this.#requeue(wish, now);
      return await (wish.action === "drain" ? this.#drain(wish, now) : this.#stop(wish, now));
    } catch (error) {
      if (!(error instanceof SurroundingsError)) throw error;
      // What was begun is on record and is not tried again, but a failed look-up is.
      return { result: "failed", detail: error.message, stays: true };
    }
  }

  noteResumed(node: string, now: number): void {
    this.#record({ at: now, kind: "resume", subject: node }, this.#terms.acting.includes("drain"));
  }

  async #requeue(wish: RequeueWish, now: number): Promise<Upshot | undefined> {
    const { seen } = wish.attempt;
    const earlier = this.#deeds.since(now - MEMORY_SECONDS, "requeue", seen.id);
    if (earlier.some(({ start }) => start === seen.start)) return undefined;
    if (earlier.length >= MOST_REQUEUES)
      return withheld(`it has been requeued ${MOST_REQUEUES} times`);
    if (now - Number(seen.ending?.at) > LATEST_REQUEUE_SECONDS)
      return withheld("it ended too long ago");
    if (this.#signs.wasResubmitted(seen)) return withheld("its owner has submitted it again");
    const bar = this.#bar(wish, "requeue", now);
    if (bar) return bar;
    const job = await this.#levers.inspect(seen.id);
    if (!job) return withheld("Slurm has forgotten it");
    const objection = objectionToRequeue(seen, job);
    if (objection) return withheld(objection);
    const memoryBytes = Math.min(wish.memoryBytes, this.#levers.mostMemoryBytes(job));
    if (memoryBytes <= seen.request.memoryBytes) return withheld("its partition gives no more");
    const deed = { at: now, kind: "requeue", subject: seen.id, start: seen.start } as const;
    return {
      ...(await this.#do(wish, deed, () => this.#levers.requeue(job, memoryBytes))),
      memoryBytes,
    };
  }

  async #drain(wish: DrainWish, now: number): Promise<Upshot | undefined> {
    const { node } = wish;
    const wasOurs = this.#deeds.since(now - MEMORY_SECONDS, "drain", node).length > 0;
    if (wasOurs && wish.said) return undefined;
    if (now - this.#signs.lastFailureOn(node) > HOUR)
      return withheld("nothing has failed there for an hour", true);
    if ((await this.#levers.standingOf(node)) !== "in-service")
      return withheld("it is out of service already");
    if (wasOurs || this.#deeds.since(now - MEMORY_SECONDS, "resume", node).length > 0) {
      return withheld("a person has put it back in service this week");
    }
    const deed = { at: now, kind: "drain", subject: node } as const;
    return (
      this.#bar(wish, "drain", now) ??
      this.#do(wish, deed, () => this.#levers.drain(node, `forestall: ${wish.why}`))
    );
  }

  async #stop(wish: StopWish, now: number): Promise<Upshot | undefined> {
    const { id, start } = wish.attempt.seen;
    const { warningSeconds } = this.#terms;
    const stops = this.#deeds.since(now - MEMORY_SECONDS, "stop", id);
    if (stops.some((deed) => deed.start === start)) return undefined;
    if (stops.length > 0) return withheld("someone requeued it after it was stopped");
    const warning = this.#deeds.since(start - 1, "warn", id).find((deed) => deed.start === start);
    const warned: Upshot = {
      result: "warned",
      detail: `it has ${formatDuration(warningSeconds)}`,
      stays: true,
    };
    if (warning && now < warning.at + warningSeconds) return warned;
    const bar = this.#bar(wish, warning ? "stop" : "warn", now);
    if (bar) return bar;
    const job = await this.#levers.inspect(id);
    if (!job || job.hasEnded || job.start !== start) return undefined;
    const objection = objectionToStop(job, wish.limitSeconds);
    if (objection) return withheld(objection);
    if (warning)
      return this.#do(wish, { at: now, kind: "stop", subject: id, start }, () =>
        this.#levers.cancel(id),
      );

    const deed = { at: now, kind: "warn", subject: id, start, why: wish.why } as const;
    if (!this.#terms.acting.includes("stop")) return this.#do(wish, deed, async () => {});
    await this.#levers.warn(
      id,
      `forestall will cancel this job in ${formatDuration(warningSeconds)}: ${wish.why}. ` +
        `To keep it: scontrol update JobId=${id} Comment=${KEEP_MARK}`,
    );
    // A warning alone is recorded after the fact: twice does no harm, and never must not count.
    this.#deeds.add(deed);
    return warned;
  }

  /** What keeps an action back for now. */
  #bar({ action }: Wish, kind: Deed["kind"], now: number): Upshot | undefined {
    const { acting, caps, offSwitch } = this.#terms;
    if (acting.includes(action) && this.isSwitchedOff)
      return withheld(`the off switch ${offSwitch} is there`, true);
    const isCapped = this.#deeds.since(now - HOUR, kind).length >= caps[action];
    return isCapped ? withheld(`the cap of ${caps[action]} an hour is reached`, true) : undefined;
  }

  async #do({ action, why }: Wish, deed: Deed, carryOut: () => Promise<void>): Promise<Upshot> {
    const isReal = this.#terms.acting.includes(action);
    this.#record({ ...deed, why }, isReal);
    if (isReal) await carryOut();
    return { result: isReal ? "done" : "would" };
  }

  #record(deed: Deed, isReal: boolean): void {
    if (isReal) this.#deeds.add(deed);
    else this.#deeds.imagine(deed);
  }
}

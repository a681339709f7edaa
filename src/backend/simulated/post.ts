import { Sign } from "../../core/attempts.ts";
import type { BackendEvent } from "../../core/events.ts";
import { Heap } from "../../core/heap.ts";
import type { Random } from "../../core/random.ts";
import type { ReportFaults } from "./scenario.ts";

/** Carries a cluster's reports, which may come late, twice or never. */
export class Post {
  readonly #faults: ReportFaults;
  readonly #random: Random;
  readonly #due = new Heap();
  readonly #letters = new Map<number, BackendEvent>();
  #nextLetter = 0;
  #lastInOrder = -Infinity;

  constructor(faults: ReportFaults, random: Random) {
    this.#faults = faults;
    this.#random = random;
  }

  get nextTime(): number {
    return this.#due.firstKey;
  }

  send(event: BackendEvent, now: number): void {
    const { lateSeconds = 0, twiceShare = 0, neverShare = 0 } = this.#faults;
    const random = this.#random;
    const later = (): number => now + random.next() * lateSeconds;
    if (event.kind !== "started" && event.kind !== "ended") {
      // A change of state means nothing out of order, as it carries no time of its own.
      this.#lastInOrder = Math.max(this.#lastInOrder, later());
      this.#post(event, this.#lastInOrder);
      return;
    }
    if (event.kind === "started" && random.chance(neverShare)) {
      // The node has fallen silent: the attempt runs on, but is given up for lost until it ends.
      const { attempt } = event;
      const lost = { attempt, at: now, outcome: "lost", signs: Sign.unconfirmed } as const;
      if (random.chance(0.5)) this.#post({ kind: "ended", ...lost }, later());
      return;
    }
    this.#post(event, later());
    if (random.chance(twiceShare)) this.#post(event, later());
  }

  deliver(now: number, report: (event: BackendEvent) => void): void {
    while (this.#due.firstKey <= now) {
      const letter = this.#due.pop();
      report(this.#letters.get(letter) as BackendEvent);
      this.#letters.delete(letter);
    }
  }

  #post(event: BackendEvent, time: number): void {
    this.#letters.set(this.#nextLetter, { ...event });
    this.#due.push(time, this.#nextLetter++);
  }
}

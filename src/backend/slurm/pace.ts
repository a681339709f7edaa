/** How badly an answer from the cluster is wanted. */
type Urgency = "none" | "routine" | "pressing";

const clamp = (value: number, least: number, most: number): number =>
  Math.min(most, Math.max(least, value));

/**
 * When to ask the cluster. It depends on the clock and on whether there is news, never on the
 * number of jobs: a short run is answered briskly, and a long one costs a few calls a minute.
 */
export class Pace {
  readonly #beganAt: number;
  #askedAt = -Infinity;
  #actedAt = -Infinity;
  #newsAt: number;
  #urgency: Urgency = "pressing";

  constructor(now: number) {
    this.#beganAt = this.#newsAt = now;
  }

  hear(urgency: Exclude<Urgency, "none">, now: number): void {
    this.#newsAt = now;
    if (this.#urgency !== "pressing") this.#urgency = urgency;
  }

  isQueryDue(now: number): boolean {
    const gaps: Record<Urgency, number> = {
      pressing: this.#leastGap(now),
      routine: clamp((now - this.#beganAt) / 10, 2, 30),
      none: clamp((now - this.#newsAt) / 4, 4, 60),
    };
    const gap = Math.max(gaps[this.#urgency], this.#urgency === "none" ? gaps.routine : 0);
    return now - this.#askedAt >= gap;
  }

  asked(now: number): void {
    this.#askedAt = now;
    this.#urgency = "none";
  }

  mayAct(now: number): boolean {
    return now - this.#actedAt >= this.#leastGap(now);
  }

  acted(now: number): void {
    this.#actedAt = this.#newsAt = now;
  }

  /** Between looks at the batch's own folder, which cost the cluster nothing. */
  glanceSeconds(now: number): number {
    return Math.min(1, this.#leastGap(now) / 5);
  }

  #leastGap(now: number): number {
    return clamp((now - this.#beganAt) / 100, 0.5, 5);
  }
}

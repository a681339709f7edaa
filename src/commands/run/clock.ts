/** Unix time that moves steadily through a run, even when someone sets the machine's clock. */
export class Clock {
  readonly #origin: number;

  /** It starts no earlier than `notBefore`, the last moment in the journal. */
  constructor(notBefore: number) {
    this.#origin = Math.max(Date.now() / 1000, notBefore) - performance.now() / 1000;
  }

  get now(): number {
    return Math.round((this.#origin + performance.now() / 1000) * 1000) / 1000;
  }

  /** A moment that a backend read off the machine's clock, on this one. */
  fromWall(at: number): number {
    const { now } = this;
    const drift = now - Date.now() / 1000;
    return Math.min(now, Math.abs(drift) > 1 ? at + drift : at);
  }
}

/** What stopping under one setting would have come to. */
export interface Tally {
  stops: number;
  /** Stops of attempts that went on to complete, or whose end is not yet known. */
  wrongStops: number;
  /** Time not spent on attempts that would not have completed. */
  savedSeconds: number;
  /** Time already spent on attempts that were stopped wrongly, and their whole run time. */
  thrownSeconds: number;
  lostSeconds: number;
  /** The sum of squares of each stop's net gain, to tell a real gain from luck. */
  squaredGains: number;
}

export interface Totals {
  attempts: number;
  seconds: number;
  usefulSeconds: number;
}

/**
 * The record of what each setting of a rule would have done to the attempts seen so far. Each
 * attempt weighs as much as its place in the order of ending, so that the recent past counts most.
 */
export class StopLedger {
  ended: number = 0;
  readonly totals: Totals = { attempts: 0, seconds: 0, usefulSeconds: 0 };
  readonly #tallies: Tally[];

  constructor(settings: number) {
    this.#tallies = Array.from({ length: settings }, () => ({
      stops: 0,
      wrongStops: 0,
      savedSeconds: 0,
      thrownSeconds: 0,
      lostSeconds: 0,
      squaredGains: 0,
    }));
  }

  /** `stopAges` has the age at which each setting would have stopped it, for those that would. */
  add(stopAges: readonly number[], seconds: number, isWaste: boolean, standsFor: number): void {
    const weight = standsFor * ++this.ended;
    this.totals.attempts += weight;
    this.totals.seconds += weight * seconds;
    if (!isWaste) this.totals.usefulSeconds += weight * seconds;
    for (const [setting, ageSeconds] of stopAges.entries()) {
      const tally = this.#tallies[setting];
      const gain = weight * (isWaste ? seconds - ageSeconds : -ageSeconds);
      tally.stops += weight;
      tally.squaredGains += gain * gain;
      if (isWaste) tally.savedSeconds += gain;
      else {
        tally.wrongStops += weight;
        tally.thrownSeconds -= gain;
        tally.lostSeconds += weight * seconds;
      }
    }
  }

  /**
   * The tallies, given how many settings would have stopped each attempt that still runs. Each of
   * those stops counts as wrong, at the mean weight, and so does the next stop.
   */
  talliesWith(openReaches: Iterable<number>): Tally[] {
    const weight = this.ended / 2;
    const tallies = this.#tallies.map((one) => ({ ...one, wrongStops: one.wrongStops + weight }));
    for (const reach of openReaches) {
      for (let setting = 0; setting < reach; setting++) tallies[setting].wrongStops += weight;
    }
    return tallies;
  }
}

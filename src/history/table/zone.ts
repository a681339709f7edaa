import { InputError } from "../../core/errors.ts";
import { DAY, HOUR, MINUTE } from "../../core/units.ts";

/** Reads `+02:00`, `-0500` or `+1` as seconds east of Greenwich. */
export function offsetSeconds(text: string): number {
  const match = /([+-])(\d\d?):?(\d\d)?(?::(\d\d))?$/.exec(text);
  if (!match) return 0;
  const seconds = Number(match[2]) * HOUR + Number(match[3] ?? 0) * MINUTE + Number(match[4] ?? 0);
  return match[1] === "-" ? -seconds : seconds;
}

/** Turns the time on a wall clock, counted as if it were UTC, into Unix time. */
export class Zone {
  readonly #offsetAt: (unixSeconds: number) => number;
  /** The offset of each day that is well clear of a clock change, and NaN for the others. */
  readonly #dayOffsets = new Map<number, number>();
  #day = NaN;
  #dayOffset = 0;

  constructor(name: string = "UTC") {
    if (/^(UTC|GMT|Z|(UTC|GMT)?[+-]\d\d?(:?\d\d)?)$/i.test(name)) {
      const offset = offsetSeconds(name);
      this.#offsetAt = () => offset;
      return;
    }
    try {
      const format = new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
      this.#offsetAt = (unixSeconds) => offsetSeconds(format.format(unixSeconds * 1000));
    } catch {
      throw new InputError(
        `--zone: there is no zone "${name}". Write it as Europe/Paris or +02:00.`,
      );
    }
  }

  /** In the hour that a clock change repeats, this is the earlier of the two moments. */
  toUnix(wallSeconds: number): number {
    const day = Math.floor(wallSeconds / DAY);
    if (day !== this.#day) this.#enterDay(day);
    if (!Number.isNaN(this.#dayOffset)) return wallSeconds - this.#dayOffset;
    const [before, after] = [this.#offsetAt(wallSeconds - DAY), this.#offsetAt(wallSeconds + DAY)];
    const isBefore = this.#offsetAt(wallSeconds - before) === before;
    const isAfter = this.#offsetAt(wallSeconds - after) === after;
    return wallSeconds - (isAfter && !isBefore ? after : before);
  }

  /** The later moment at which the clock read the same, or this one if there is none. */
  repeatOf(unixSeconds: number): number {
    const [now, soon] = [this.#offsetAt(unixSeconds), this.#offsetAt(unixSeconds + 2 * HOUR)];
    const later = unixSeconds + now - soon;
    return now > soon && this.#offsetAt(later) === soon ? later : unixSeconds;
  }

  #enterDay(day: number): void {
    let offset = this.#dayOffsets.get(day);
    if (offset === undefined) {
      const before = this.#offsetAt((day - 1) * DAY);
      offset = before === this.#offsetAt((day + 2) * DAY) ? before : NaN;
      this.#dayOffsets.set(day, offset);
    }
    this.#day = day;
    this.#dayOffset = offset;
  }
}

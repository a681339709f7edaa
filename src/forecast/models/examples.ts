import { OUTCOME_CODES } from "../../core/outcome.ts";
import type { Random } from "../../core/random.ts";
import { MINUTE } from "../../core/units.ts";
import { columnNamed } from "../features/columns.ts";
import type { Burst, Dossier } from "../features/dossier.ts";
import { RowSupply } from "../features/rows.ts";

const CAPACITY = 200_000;
/** Once there are this many examples, most of the dull ones are dropped. */
const PLENTY = 20_000;
const DULL_KEPT_SHARE = 1 / 8;
const FULLY_KEPT_BURST = 32;
const STREAK = columnNamed("name.streak");
const DULL_STREAK = 30;

/** An ended attempt, with what was known of it beforehand. */
export interface Example {
  readonly row: Float32Array;
  readonly burst: Burst;
  readonly outcome: number;
  readonly seconds: number;
  readonly end: number;
  /** How many attempts it stands for, itself and those like it that were dropped. */
  readonly standsFor: number;
}

/** The latest examples, thinned so that they reach far back in bounded memory. */
export class Examples {
  /** How many attempts have been offered, kept or not. */
  seen: number = 0;
  readonly #ring: Example[] = [];
  #next = 0;
  readonly #rows: RowSupply;
  readonly #random: Random;

  constructor(rowWidth: number, random: Random) {
    this.#rows = new RowSupply(rowWidth);
    this.#random = random;
  }

  /** Oldest first. */
  get all(): Example[] {
    return this.#ring.slice(this.#next).concat(this.#ring.slice(0, this.#next));
  }

  /** Returns the example if it was kept. */
  offer(dossier: Dossier, outcome: number, seconds: number, end: number): Example | undefined {
    const keptShare = ++this.seen > PLENTY ? keptShareOf(dossier, outcome, seconds) : 1;
    if (!this.#random.chance(keptShare)) return undefined;
    // A refit may still be drawing from the example that this one replaces, so its row is not reused.
    const row = this.#rows.next();
    row.set(dossier.row);
    const example = { row, burst: dossier.burst, outcome, seconds, end, standsFor: 1 / keptShare };
    this.#ring[this.#next] = example;
    this.#next = (this.#next + 1) % CAPACITY;
    return example;
  }
}

/** A short job that went as its last 30 namesakes did is dull, and so is most of a large burst. */
function keptShareOf({ row, burst }: Dossier, outcome: number, seconds: number): number {
  const streak = row[STREAK] * (outcome === OUTCOME_CODES.completed ? -1 : 1);
  const isDull = streak >= DULL_STREAK && seconds < 10 * MINUTE;
  return Math.min(isDull ? DULL_KEPT_SHARE : 1, FULLY_KEPT_BURST / burst.size);
}

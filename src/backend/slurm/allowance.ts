import { MINUTE } from "../../core/units.ts";
import { hasEnded, type QueueRow } from "./queue.ts";
import type { Ceiling, Rules } from "./site-rules.ts";

const RESERVED_SHARE = 0.1;
/** Limits on a whole group move with its other members' jobs, so a lesson is not kept for long. */
const LESSON_SECONDS = 10 * MINUTE;
const FULL_SECONDS = MINUTE;

/** The limit, less what is left for the user's other work. */
function usable(most: number): number {
  return most <= 1 || most === Infinity ? most : most - Math.ceil(most * RESERVED_SHARE);
}

/** How many more jobs the site will take from this user: as it declares, and as it has refused. */
export class Allowance {
  #live: readonly QueueRow[] = [];
  #submittedSince = 0;
  readonly #lessons = new Map<Rules, { ceiling: Ceiling; until: number }>();

  saw(rows: readonly QueueRow[]): void {
    this.#live = rows.filter((row) => !hasEnded(row.state));
    this.#submittedSince = 0;
  }

  submitted(count: number): void {
    this.#submittedSince += count;
  }

  /** The true limit is below what was asked for. Halving finds it in a few refusals. */
  refused(rules: Rules, count: number, now: number): void {
    const declared = rules.ceilings.queuedJobs;
    const most = this.#counted(declared).length + this.#submittedSince + Math.floor(count / 2);
    const until = now + (count === 1 ? FULL_SECONDS : LESSON_SECONDS);
    this.#lessons.set(rules, { ceiling: { ...declared, most }, until });
  }

  /** The most jobs that this batch would ever hold under these rules. */
  capacity(rules: Rules, now: number): number {
    return usable(this.#ceiling(rules, now).most);
  }

  room(rules: Rules, now: number): number {
    const ceiling = this.#ceiling(rules, now);
    const rows = this.#counted(ceiling);
    const taken = rows.length + this.#submittedSince;
    const hasNone = this.#submittedSince === 0 && rows.every((row) => !row.submission);
    // The reserve gives way before the batch would stand still.
    return Math.max(usable(ceiling.most) - taken, hasNone && taken < ceiling.most ? 1 : 0);
  }

  #ceiling(rules: Rules, now: number): Ceiling {
    const lesson = this.#lessons.get(rules);
    return lesson && now < lesson.until ? lesson.ceiling : rules.ceilings.queuedJobs;
  }

  #counted({ field, name }: Ceiling): readonly QueueRow[] {
    return name === "" ? this.#live : this.#live.filter((row) => row[field] === name);
  }
}

import { widened } from "../core/columns.ts";
import { NO_LABEL } from "../core/dictionary.ts";
import type { JobId } from "../core/jobs.ts";
import type { View } from "../core/policies.ts";

/**
 * Says whose record a job joins: its user's, or without users, its account's. A history may know
 * a person by another login, or by none, so a user who is new since a history carries on the
 * records that it has under the same job names.
 */
export class Owners {
  /** Each engine that is followed is one era. */
  #era = 0;
  /** By label: the era in which it was first seen; and for a name, who ran it last. */
  #firstEras = new Int32Array(64);
  #runners = new Int32Array(64);

  startOver(): void {
    this.#era++;
  }

  /** To be asked once for each job, when it is submitted. */
  assign({ jobs }: View, job: JobId): number {
    const owner = jobs.user[job] || jobs.account[job];
    const name = jobs.name[job];
    if (Math.max(owner, name) >= this.#runners.length) {
      this.#firstEras = widened(this.#firstEras, 2 * Math.max(owner, name));
      this.#runners = widened(this.#runners, this.#firstEras.length);
    }
    this.#firstEras[owner] ||= this.#era;
    if (name === NO_LABEL) return owner;
    this.#firstEras[name] ||= this.#era;
    if (this.#firstEras[owner] <= this.#firstEras[name]) this.#runners[name] = owner;
    return this.#runners[name];
  }
}

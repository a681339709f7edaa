import { type JobId, NONE } from "../core/jobs.ts";

/** What a job means to those that wait for it, from best to worst. */
export const Standing = { done: 0, pending: 1, doubted: 2, broken: 3 } as const;

interface Gate {
  readonly members: Set<JobId>;
  readonly behind: JobId[];
  /** How many members have each standing. */
  readonly counts: Int32Array;
  example: JobId;
}

const NO_GATES: readonly number[] = [];

/**
 * Dependencies. A sweep that follows a sweep costs one link a job, where links from job to job
 * would cost the product of their sizes.
 */
export class Gates {
  readonly #gates = new Map<number, Gate>();
  readonly #memberships: (readonly number[] | undefined)[] = [];
  readonly #waits: (readonly number[] | undefined)[] = [];
  /** Jobs behind a gate whose standing has changed. The owner empties this. */
  readonly stirred: JobId[] = [];

  get isEmpty(): boolean {
    return this.#gates.size === 0;
  }

  gatesOf(job: JobId): readonly number[] {
    return this.#memberships[job] ?? NO_GATES;
  }

  after(job: JobId): readonly number[] {
    return this.#waits[job] ?? NO_GATES;
  }

  behind(gate: number): readonly JobId[] {
    return this.#gate(gate).behind;
  }

  /** A member with that standing. The last answer is tried first, as a whole sweep asks alike. */
  memberWith(
    handle: number,
    standing: number,
    standingOfJob: (job: JobId) => number,
  ): JobId | undefined {
    const gate = this.#gate(handle);
    if (gate.counts[standing] === 0) return undefined;
    if (gate.members.has(gate.example) && standingOfJob(gate.example) === standing)
      return gate.example;
    for (const member of gate.members) {
      gate.example = member;
      if (standingOfJob(member) === standing) return member;
    }
    return undefined;
  }

  /** The worst standing among the jobs that this one waits for. */
  standingBefore(job: JobId): number {
    let worst: number = Standing.done;
    for (const gate of this.after(job)) worst = Math.max(worst, standingOf(this.#gate(gate)));
    return worst;
  }

  link(job: JobId, standing: number, gates: readonly number[], after: readonly number[]): void {
    for (const gate of gates) {
      if (this.gatesOf(job).includes(gate)) continue;
      this.#gate(gate).members.add(job);
      this.#recount(gate, Standing.done, standing);
    }
    for (const gate of this.gatesOf(job)) {
      if (gates.includes(gate)) continue;
      this.#gate(gate).members.delete(job);
      this.#recount(gate, standing, Standing.done);
    }
    for (const gate of after) {
      if (!this.after(job).includes(gate)) this.#gate(gate).behind.push(job);
    }
    for (const gate of this.after(job)) {
      if (!after.includes(gate))
        this.#gate(gate).behind.splice(this.behind(gate).lastIndexOf(job), 1);
    }
    this.#memberships[job] = keptCopy(gates, this.gatesOf(job - 1));
    this.#waits[job] = keptCopy(after, this.after(job - 1));
  }

  move(job: JobId, from: number, to: number): void {
    if (from === to) return;
    for (const gate of this.gatesOf(job)) this.#recount(gate, from, to);
  }

  #recount(handle: number, from: number, to: number): void {
    const gate = this.#gate(handle);
    const before = standingOf(gate);
    gate.counts[from]--;
    gate.counts[to]++;
    if (standingOf(gate) === before) return;
    for (const job of gate.behind) this.stirred.push(job);
  }

  #gate(handle: number): Gate {
    let gate = this.#gates.get(handle);
    if (gate === undefined) {
      gate = { members: new Set(), behind: [], counts: new Int32Array(4), example: NONE };
      this.#gates.set(handle, gate);
    }
    return gate;
  }
}

/** The jobs of a sweep have the same gates, so they share one list. */
function keptCopy(gates: readonly number[], neighbours: readonly number[]): readonly number[] {
  const isSame =
    gates.length === neighbours.length && gates.every((gate, index) => gate === neighbours[index]);
  return isSame ? neighbours : [...gates];
}

function standingOf({ counts }: Gate): number {
  let standing: number = Standing.broken;
  while (standing > Standing.done && counts[standing] === 0) standing--;
  return standing;
}

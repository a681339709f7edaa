import { widened } from "../core/columns.ts";
import { NO_LABEL } from "../core/dictionary.ts";
import type { AttemptId, JobId } from "../core/jobs.ts";
import { KeyIndex } from "../core/key-index.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { Group } from "./group.ts";
import { Owners } from "./owners.ts";
import { Survival } from "./survival.ts";

const SHORTEST_SECONDS = 0.001;
const NOBODY = new Group();

const { completed, failed, cancelled, timeout, stopped, unknown, unfinished } = OUTCOME_CODES;
const outOfMemory = OUTCOME_CODES["out-of-memory"];

/** Whether an ending says anything of the job: one that Forestall itself stopped does not. */
export function isTelling(outcome: number): boolean {
  return outcome !== stopped && outcome !== unknown && outcome !== unfinished;
}

/** Whether a remedy has changed the job's limits from those that it asked for. */
export function isResized({ jobs }: View, job: JobId): boolean {
  return (
    jobs.memoryBytes[job] !== jobs.askedMemoryBytes[job] ||
    jobs.limitSeconds[job] !== jobs.askedLimitSeconds[job]
  );
}

/** Groups jobs by owner and name, and more narrowly by their request as well. */
export class Siblings {
  readonly survival: Survival = new Survival();
  readonly #owners = new Owners();
  readonly #index = new KeyIndex();
  readonly #groups: Group[] = [];
  /** By job: its owner, and the places of its namesakes and twins in `#groups`. */
  #ownerOf = new Int32Array(64);
  #namesakesOf = new Int32Array(64);
  #twinsOf = new Int32Array(64);

  startOver(): void {
    this.#owners.startOver();
  }

  submitted(view: View, job: JobId): void {
    if (job >= this.#ownerOf.length) {
      this.#ownerOf = widened(this.#ownerOf, 2 * job);
      this.#namesakesOf = widened(this.#namesakesOf, 2 * job);
      this.#twinsOf = widened(this.#twinsOf, 2 * job);
    }
    const owner = this.#owners.assign(view, job);
    this.#ownerOf[job] = owner;
    this.#namesakesOf[job] = this.#placeOf(this.#index.begin(owner).and(view.jobs.name[job]));
    this.regroup(view, job);
  }

  /** Finds a job's twins by its request, which a person may since have edited. */
  regroup({ jobs }: View, job: JobId): void {
    const key = this.#index.begin(this.#namesakesOf[job]).and(jobs.cpus[job]);
    key.and(jobs.askedMemoryBytes[job]).and(jobs.askedLimitSeconds[job]);
    this.#twinsOf[job] = this.#placeOf(key);
  }

  owner(job: JobId): number {
    return this.#ownerOf[job];
  }

  /** The jobs of the same owner, name and request. */
  twins(job: JobId): Group {
    return this.#groups[this.#twinsOf[job]];
  }

  /** The jobs of the same owner and name. Where jobs have no names, all of that owner's. */
  namesakes(job: JobId): Group {
    return this.#groups[this.#namesakesOf[job]];
  }

  /** Whether jobs have ended with the very limits that this one has now. */
  hasTwins(view: View, job: JobId): boolean {
    return this.twins(job).endedCount > 0 && !isResized(view, job);
  }

  closest(view: View, job: JobId): Group {
    return this.hasTwins(view, job) ? this.twins(job) : this.namesakes(job);
  }

  /** A program's needs do not change with what is asked for it, so a name outranks a request. */
  sharingNeeds(view: View, job: JobId): Group {
    return view.jobs.name[job] === NO_LABEL ? this.twins(job) : this.namesakes(job);
  }

  learn(view: View, attempt: AttemptId): void {
    const { attempts } = view;
    const job = attempts.job[attempt];
    const outcome = attempts.outcome[attempt];
    const seconds = Math.max(SHORTEST_SECONDS, attempts.end[attempt] - attempts.start[attempt]);
    const twins = this.#groupAt(this.#twinsOf[job]);
    const namesakes = this.#groupAt(this.#namesakesOf[job]);
    if (isTelling(outcome)) {
      if (!isResized(view, job)) twins.addOutcome(outcome, seconds);
      namesakes.addOutcome(outcome, seconds);
      this.survival.add(outcome, seconds);
    }

    // An attempt that the cluster or a lack of memory cut short says nothing of its length.
    const isOwnEnd = outcome === completed || outcome === failed || outcome === cancelled;
    if (isOwnEnd || outcome === timeout || outcome === unknown) {
      twins.runTimes.add(seconds, outcome === timeout);
      namesakes.runTimes.add(seconds, outcome === timeout);
    }

    // Any other failure may have come before the job reached its peak.
    const isKilled = outcome === outOfMemory;
    const limitBytes = isKilled ? attempts.memoryBytes[attempt] : 0;
    const peakBytes = Math.max(attempts.peakMemoryBytes[attempt], limitBytes);
    if (peakBytes > 0 && (isKilled || outcome === completed || outcome === timeout)) {
      this.sharingNeeds(view, job).peaks.add(peakBytes, isKilled);
    }
  }

  #placeOf(key: KeyIndex): number {
    const place = key.intern();
    if (place === this.#groups.length) this.#groups.push(NOBODY);
    return place;
  }

  #groupAt(place: number): Group {
    if (this.#groups[place] === NOBODY) this.#groups[place] = new Group();
    return this.#groups[place];
  }
}

import { NO_LABEL } from "../core/dictionary.ts";
import type { AttemptId, JobId } from "../core/jobs.ts";
import { KeyIndex } from "../core/key-index.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { View } from "../core/policies.ts";
import { RecentSample } from "./recent-sample.ts";
import { Survival } from "./survival.ts";

const KEPT_OUTCOMES = 10;
const KEPT_RUN_TIMES = 32;
const KEPT_PEAKS = 64;
const SHORTEST_SECONDS = 0.001;

const { completed, failed, cancelled, timeout } = OUTCOME_CODES;
const outOfMemory = OUTCOME_CODES["out-of-memory"];

/** Whether an ending says anything of the job: one that Forestall itself stopped does not. */
export function isTelling(outcome: number): boolean {
  return (
    outcome !== OUTCOME_CODES.stopped &&
    outcome !== OUTCOME_CODES.unknown &&
    outcome !== OUTCOME_CODES.unfinished
  );
}

/** How the latest attempts of a group of similar jobs went. */
export class Group {
  endedCount: number = 0;
  /** One bit an attempt, the latest lowest, set if it did not complete. */
  failureBits: number = 0;
  readonly runTimes: RecentSample = new RecentSample(KEPT_RUN_TIMES);
  readonly peaks: RecentSample = new RecentSample(KEPT_PEAKS);
  readonly #outcomes: number[] = [];
  readonly #seconds: number[] = [];

  get recentCount(): number {
    return this.#outcomes.length;
  }

  addOutcome(outcome: number, seconds: number): void {
    this.#seconds[this.endedCount % KEPT_OUTCOMES] = seconds;
    this.#outcomes[this.endedCount++ % KEPT_OUTCOMES] = outcome;
    this.failureBits = (this.failureBits << 1) | (outcome === completed ? 0 : 1);
  }

  /** How the recent attempts that ran longer than this ended. */
  outcomesPast(ageSeconds: number): number[] {
    return this.#outcomes.filter((_, at) => this.#seconds[at] > ageSeconds);
  }

  countOf(outcome: number): number {
    let count = 0;
    for (const recent of this.#outcomes) if (recent === outcome) count++;
    return count;
  }

  /** The commonest recent ending other than `completed`; of equals, the latest. */
  commonestFailure(): number | undefined {
    let commonest: number | undefined;
    let most = 0;
    for (let back = 1; back <= this.recentCount; back++) {
      const outcome = this.#outcomes[(this.endedCount - back) % KEPT_OUTCOMES];
      const count = outcome === completed ? 0 : this.countOf(outcome);
      if (count > most) [commonest, most] = [outcome, count];
    }
    return commonest;
  }
}

const NOBODY = new Group();

/** Groups jobs by user and name, and more narrowly by their request as well. */
export class Siblings {
  readonly #index = new KeyIndex();
  readonly #groups: Group[] = [];
  readonly survival: Survival = new Survival();

  /** The jobs of the same user, name and request. */
  twins(view: View, job: JobId): Group {
    return this.#groups[this.#twinKey(view, job).find()] ?? NOBODY;
  }

  /** The jobs of the same user and name. Where jobs have no names, all of that user's. */
  namesakes(view: View, job: JobId): Group {
    return this.#groups[this.#namesakeKey(view, job).find()] ?? NOBODY;
  }

  closest(view: View, job: JobId): Group {
    const twins = this.twins(view, job);
    return twins.endedCount > 0 ? twins : this.namesakes(view, job);
  }

  /** A program's needs do not change with what is asked for it, so a name outranks a request. */
  sharingNeeds(view: View, job: JobId): Group {
    return view.jobs.name[job] === NO_LABEL ? this.twins(view, job) : this.namesakes(view, job);
  }

  learn(view: View, attempt: AttemptId): void {
    const { attempts } = view;
    const job = attempts.job[attempt];
    const outcome = attempts.outcome[attempt];
    const seconds = Math.max(SHORTEST_SECONDS, attempts.end[attempt] - attempts.start[attempt]);
    const twins = this.#groupAt(this.#twinKey(view, job).intern());
    const namesakes = this.#groupAt(this.#namesakeKey(view, job).intern());
    if (isTelling(outcome)) {
      twins.addOutcome(outcome, seconds);
      namesakes.addOutcome(outcome, seconds);
      this.survival.add(outcome, seconds);
    }

    // An attempt that the cluster or a lack of memory cut short says nothing of its length.
    const isOwnEnd = outcome === completed || outcome === failed || outcome === cancelled;
    if (isOwnEnd || outcome === timeout || outcome === OUTCOME_CODES.unknown) {
      twins.runTimes.add(seconds, outcome === timeout);
      namesakes.runTimes.add(seconds, outcome === timeout);
    }

    // Any other failure may have come before the job reached its peak.
    const isKilled = outcome === outOfMemory;
    const limitBytes = isKilled ? attempts.memoryBytes[attempt] : 0;
    const peakBytes = Math.max(attempts.peakMemoryBytes[attempt], limitBytes);
    if (peakBytes > 0 && (isKilled || outcome === completed || outcome === timeout)) {
      (view.jobs.name[job] === NO_LABEL ? twins : namesakes).peaks.add(peakBytes, isKilled);
    }
  }

  #groupAt(slot: number): Group {
    this.#groups[slot] ??= new Group();
    return this.#groups[slot];
  }

  #namesakeKey({ jobs }: View, job: JobId): KeyIndex {
    return this.#index.begin(jobs.user[job]).and(jobs.name[job]);
  }

  #twinKey(view: View, job: JobId): KeyIndex {
    const { jobs } = view;
    return this.#namesakeKey(view, job)
      .and(jobs.account[job])
      .and(jobs.cpus[job])
      .and(jobs.askedMemoryBytes[job])
      .and(jobs.askedLimitSeconds[job]);
  }
}

// A made-up cluster's queue and accounting, at sizes that the test cluster cannot reach.
import type { Sighting } from "../../src/commands/watch/sightings.ts";
import type { Look } from "../../src/commands/watch/watcher.ts";
import { jobRequest } from "../../src/core/jobs.ts";
import type { NodeSpec } from "../../src/core/nodes.ts";
import type { Outcome } from "../../src/core/outcome.ts";
import { Random } from "../../src/core/random.ts";
import { DAY, GIB, HOUR } from "../../src/core/units.ts";

const USERS = 300;
const NAMES_A_USER = 10;
const MEAN_RUN_SECONDS = HOUR;
const KEPT_SECONDS = 8 * DAY;
const FAILURES: readonly Outcome[] = ["failed", "out-of-memory", "timeout", "cancelled"];

type Planned = Sighting & Required<Pick<Sighting, "ending">>;

/** Jobs arrive in arrays of up to 50, and wait for as long as it takes to keep the queue that long. */
export class BusySite {
  readonly nodes: NodeSpec[];
  readonly #random = new Random(1);
  readonly #gapSeconds: number;
  readonly #meanWaitSeconds: number;
  #jobs: Planned[] = [];
  #nextSubmit: number;
  #arrayId = 0;

  constructor(from: number, jobsAWeek: number, queuedJobs: number) {
    this.#nextSubmit = from;
    this.#gapSeconds = (7 * DAY) / jobsAWeek;
    this.#meanWaitSeconds = Math.max(0, queuedJobs * this.#gapSeconds - MEAN_RUN_SECONDS);
    this.nodes = Array.from({ length: Math.ceil(jobsAWeek / 2000) + 4 }, (_, index) => ({
      ...{ name: `n${index}`, cpus: 64 },
      ...{ memoryBytes: 256 * GIB, gpus: 0 },
    }));
  }

  look(from: number, now: number): Look {
    while (this.#nextSubmit < now) this.#submitArray();
    this.#jobs = this.#jobs.filter(({ ending }) => ending.at >= now - KEPT_SECONDS);
    const live = this.#jobs
      .filter(({ ending }) => ending.at > now)
      .map(({ ending, ...job }) => (job.start > now ? { ...job, start: NaN, nodes: [] } : job));
    const ended = this.#jobs
      .filter(({ ending }) => ending.at >= from && ending.at <= now)
      .sort((one, other) => one.ending.at - other.ending.at);
    return { now, live, ended, nodes: new Map(this.nodes.map(({ name }) => [name, "in-service"])) };
  }

  #submitArray(): void {
    const random = this.#random;
    const [user, name] = [random.below(USERS), random.below(NAMES_A_USER)];
    const failureChance = name === 0 ? 0.9 : 0.05;
    const [submit, size] = [Math.floor(this.#nextSubmit), 1 + random.below(50)];
    const arrayId = ++this.#arrayId;
    const wait = random.between(0, 2 * this.#meanWaitSeconds);
    for (let index = 0; index < size; index++) {
      const start = submit + Math.ceil(wait + random.exponential(60));
      const at = start + Math.ceil(random.exponential(MEAN_RUN_SECONDS));
      const outcome = random.chance(failureChance) ? FAILURES[user % FAILURES.length] : "completed";
      const request = jobRequest({
        ...{ user: `user${user}`, name: `job${name}`, queue: "main" },
        ...{ cpus: 4, memoryBytes: 8 * GIB, limitSeconds: DAY },
      });
      const nodes = [this.nodes[random.below(this.nodes.length)].name];
      const ending = { at, outcome, peakMemoryBytes: random.between(GIB, 8 * GIB) };
      this.#jobs.push({ id: `${arrayId}_${index}`, request, submit, start, nodes, ending });
    }
    this.#nextSubmit += random.exponential(size * this.#gapSeconds);
  }
}

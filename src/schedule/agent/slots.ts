import { type JobId, NONE } from "../../core/jobs.ts";
import type { Plan } from "../../core/policies.ts";
import { blankObservation, FORBIDDEN, type Shape } from "../../learn/reinforcement/task.ts";
import { type Choice, type Scene, type Sight, shareOf, WAIT } from "./sight.ts";

const SLOTS = 10;
const BACKLOG = 60;
const HORIZON_STEPS = 20;
/** A step is as long as makes the longest job last this many. */
export const LONGEST_STEPS = 15;

const numbered = (count: number, names: readonly string[]): string[] =>
  Array.from({ length: count }, (_, index) => names.map((name) => name + (index + 1))).flat();

/**
 * The paper's sight: what is taken over the next 20 steps, the 10 jobs that came first, and how
 * many wait behind them. Choosing an empty slot, or a job that does not fit, is a way to wait.
 */
export class Slots implements Sight {
  static readonly shape: Shape = { width: 72, mostActions: 1 + SLOTS, hasRowPerAction: false };
  static readonly features: readonly string[] = [
    ...numbered(HORIZON_STEPS, ["cpusTaken", "memoryTaken"]),
    ...numbered(SLOTS, ["steps", "cpus", "memory"]),
    "backlog",
  ];

  readonly choice: Choice = { ...blankObservation(Slots.shape), jobs: new Int32Array(1 + SLOTS) };
  readonly waitSeconds: number;
  readonly #scene: Scene;
  /** In order of arrival. */
  readonly #waiting = new Set<JobId>();

  constructor(scene: Scene) {
    this.#scene = scene;
    this.waitSeconds = scene.scales.longestSeconds / LONGEST_STEPS;
  }

  queued(job: JobId): void {
    this.#waiting.add(job);
  }

  dequeued(job: JobId): void {
    this.#waiting.delete(job);
  }

  look(plan: Plan, mayWait: boolean): number {
    const { view, outlook } = this.#scene;
    const { total } = view.cluster;
    const { features, prior, jobs } = this.choice;
    features.fill(0);
    jobs.fill(NONE);
    prior.fill(mayWait ? 0 : FORBIDDEN);
    let [action, at, offered] = [WAIT, 2 * HORIZON_STEPS, 0];
    for (const job of this.#waiting) {
      if (++action > SLOTS) break;
      const steps = outlook.bursts.of(job).meanSeconds / this.waitSeconds;
      features[at++] = Math.min(steps / LONGEST_STEPS, 2);
      features[at++] = shareOf(view.jobs.cpus[job], total.cpus);
      features[at++] = shareOf(view.jobs.memoryBytes[job], total.memoryBytes);
      if (!plan.fits(job)) continue;
      jobs[action] = job;
      prior[action] = 0;
      offered++;
    }
    if (this.#waiting.size > SLOTS)
      features[at] = Math.min((this.#waiting.size - SLOTS) / BACKLOG, 1);
    if (offered > 0) this.#drawHorizon();
    return offered;
  }

  #drawHorizon(): void {
    const { view, wager } = this.#scene;
    const { attempts, cluster, now } = view;
    const { free, total } = cluster;
    let [cpus, bytes] = [total.cpus - free.cpus, total.memoryBytes - free.memoryBytes];
    let entry = wager.reservation.firstToEnd;
    for (let step = 0; step < HORIZON_STEPS; step++) {
      for (; entry && entry.key <= now + step * this.waitSeconds; entry = entry.next()) {
        cpus -= attempts.cpus[entry.handle];
        bytes -= attempts.packedMemoryBytes[entry.handle];
      }
      this.choice.features[2 * step] = shareOf(cpus, total.cpus);
      this.choice.features[2 * step + 1] = shareOf(bytes, total.memoryBytes);
    }
  }
}

import type { View } from "../../core/policies.ts";
import { totalOf } from "../capacity.ts";
import { firstAttemptOf, forEachStarted, type Sample } from "./waits.ts";

const TIMELINE_STEPS = 240;

export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Usage {
  /** The shares of all CPU time, and of all memory if it is counted, that jobs held. */
  readonly utilisation: number;
  readonly memoryUtilisation?: number;
  /** From the first scored arrival until the last end, or the end of the scored period. */
  readonly spanSeconds: number;
}

/** The cluster over time, as means over equal steps. */
export interface Timeline extends Span {
  readonly busyCpus: number[];
  readonly waitingJobs: number[];
}

/** The time over which the cluster is judged. It ends early if later jobs are not scored. */
export function spanOf({ jobs, attempts }: View, { firstJob, waitSeconds }: Sample): Span {
  const endJob = firstJob + waitSeconds.length;
  const from = jobs.submit[firstJob];
  if (endJob < jobs.count) return { from, to: jobs.submit[endJob] };
  let to = from;
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    if (attempts.end[attempt] > to) to = attempts.end[attempt];
  }
  return { from, to };
}

export function usageOf({ attempts, cluster }: View, { from, to }: Span): Usage {
  const heldShare = (amounts: ArrayLike<number>, capacity: number): number => {
    let held = 0;
    for (let attempt = 0; attempt < attempts.count; attempt++) {
      const seconds = Math.min(to, attempts.end[attempt]) - Math.max(from, attempts.start[attempt]);
      if (seconds > 0) held += seconds * amounts[attempt];
    }
    return held === 0 ? 0 : held / (capacity * (to - from));
  };
  const { cpus, memoryBytes } = totalOf(cluster.nodes);
  return {
    utilisation: heldShare(attempts.cpus, cpus),
    memoryUtilisation:
      memoryBytes === Infinity ? undefined : heldShare(attempts.packedMemoryBytes, memoryBytes),
    spanSeconds: to - from,
  };
}

/** Averages amounts that each last for a while, at a cost that does not grow with their length. */
class Level {
  readonly #span: Span;
  /** What begins or ends within a step, for the rest of that step and for all later ones. */
  readonly #within = new Float64Array(TIMELINE_STEPS + 1);
  readonly #after = new Float64Array(TIMELINE_STEPS + 1);

  constructor(span: Span) {
    this.#span = span;
  }

  add(from: number, to: number, amount: number): void {
    this.#change(from, amount);
    this.#change(Math.max(from, to), -amount);
  }

  means(): number[] {
    let level = 0;
    return Array.from({ length: TIMELINE_STEPS }, (_, step) => {
      const mean = Math.max(0, level + this.#within[step]);
      level += this.#after[step];
      return mean;
    });
  }

  #change(time: number, amount: number): void {
    const { from, to } = this.#span;
    const position = Math.min(1, Math.max(0, (time - from) / (to - from) || 0)) * TIMELINE_STEPS;
    const step = Math.floor(position);
    this.#within[step] += amount * (step + 1 - position);
    this.#after[step] += amount;
  }
}

export function timelineOf(view: View, sample: Sample, span: Span): Timeline {
  const { attempts } = view;
  const [busy, waiting] = [new Level(span), new Level(span)];
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    busy.add(attempts.start[attempt], attempts.end[attempt], attempts.cpus[attempt]);
  }
  forEachStarted(sample, (job, waitSeconds) => {
    const start = attempts.start[firstAttemptOf(view, job)];
    waiting.add(start - waitSeconds, start, 1);
  });
  return { ...span, busyCpus: busy.means(), waitingJobs: waiting.means() };
}

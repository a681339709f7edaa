import type { Forecast } from "../../core/forecaster.ts";
import { type JobId, JobState } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import { RunTimes } from "../../core/run-times.ts";

/** How much forecast work must follow each job, one after another. */
export class CriticalPaths {
  /** How many jobs the last survey visited. */
  cost: number = 0;
  readonly #view: View;
  readonly #forecast: Forecast;
  readonly #times = new RunTimes();
  /** The longest path that begins behind each gate. */
  readonly #byGate = new Map<number, number>();

  constructor(view: View, forecast: Forecast) {
    this.#view = view;
    this.#forecast = forecast;
  }

  /** The longest chain of jobs that waits for this one, as last surveyed; 0 if there is none. */
  secondsAfter(job: JobId): number {
    if (this.#byGate.size === 0) return 0;
    let longest = 0;
    for (const gate of this.#view.gatesOf(job)) {
      longest = Math.max(longest, this.#byGate.get(gate) ?? 0);
    }
    return longest;
  }

  forget(): void {
    if (this.#byGate.size > 0) this.#byGate.clear();
    this.cost = 0;
  }

  /** Measures all that follows a job. A chain may be far longer than the call stack is deep. */
  survey(job: JobId): void {
    const view = this.#view;
    if (view.gatesOf(job).length === 0) return;
    const stack = view.gatesOf(job).map((gate) => ({ gate, isEntered: false }));
    for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
      const { gate, isEntered } = top;
      if (isEntered) this.#byGate.set(gate, this.#longestBehind(gate));
      if (this.#byGate.has(gate)) continue;
      this.#byGate.set(gate, 0);
      stack.push({ gate, isEntered: true });
      for (const behind of view.jobsBehind(gate)) {
        for (const next of view.gatesOf(behind)) stack.push({ gate: next, isEntered: false });
      }
    }
  }

  #longestBehind(gate: number): number {
    let longest = 0;
    for (const job of this.#view.jobsBehind(gate)) {
      this.cost++;
      if (this.#view.jobs.state[job] >= JobState.completed) continue;
      this.#forecast.runTimes(job, this.#times);
      longest = Math.max(longest, this.#times.meanBeyond(0) + this.secondsAfter(job));
    }
    return longest;
  }
}

import type { Decision, Proposal, Refusal, Start } from "../core/decisions.ts";
import type { Forecast, Quantile } from "../core/forecaster.ts";
import { Heap } from "../core/heap.ts";
import { type JobId, NONE, type NodeId } from "../core/jobs.ts";
import type { Plan } from "../core/policies.ts";
import type { Reason } from "../core/reason.ts";
import { checkProposal, checkStart, mayRerun } from "./check.ts";
import { commitProposal, commitStart } from "./commit.ts";
import type { State } from "./state.ts";

const PACKING_POINT: Quantile = { quantile: 0.9 };
const NO_DECISIONS: readonly Decision[] = [];

/** The policies' only way to act: it checks each request, commits it, and keeps the record. */
export class Planner implements Plan {
  readonly wakes: Heap = new Heap();
  readonly #state: State;
  readonly #forecast: Forecast;
  readonly #mostAvoidedShare: number;
  #decisions: Decision[] | undefined;
  #lastWake = NaN;

  constructor(state: State, forecast: Forecast, mostAvoidedShare: number) {
    this.#state = state;
    this.#forecast = forecast;
    this.#mostAvoidedShare = mostAvoidedShare;
  }

  get isFull(): boolean {
    return this.#state.isPaused || this.#state.liveAttempts.length >= this.#state.window;
  }

  packedMemoryBytes(job: JobId): number {
    const { jobs, cluster } = this.#state;
    if (jobs.memoryBytes[job] > 0 || cluster.total.memoryBytes === Infinity)
      return jobs.memoryBytes[job];
    const usedBytes = this.#forecast.memoryBytes(job, PACKING_POINT);
    return usedBytes > 0 ? Math.min(Math.ceil(usedBytes), cluster.largestMemoryBytes(job)) : 0;
  }

  fits(job: JobId, node: NodeId = NONE): boolean {
    return (
      !this.isFull &&
      this.#state.cluster.place(job, this.packedMemoryBytes(job), node) !== undefined
    );
  }

  start(job: JobId, reason: Reason, node: NodeId = NONE): Refusal | undefined {
    const state = this.#state;
    if (this.isFull) return state.isPaused ? "paused" : "over-capacity";
    const refusal = checkStart(state, job, node);
    if (refusal !== undefined) return refusal;
    const packedMemoryBytes = this.packedMemoryBytes(job);
    const placement = state.cluster.place(job, packedMemoryBytes, node);
    if (placement === undefined) return "over-capacity";

    const attempt = state.attempts.count;
    const start: Start = { kind: "start", job, attempt, placement, packedMemoryBytes, reason };
    this.#keep(start);
    commitStart(state, start);
    return undefined;
  }

  propose(proposal: Proposal): Refusal | undefined {
    const refusal = checkProposal(this.#state, proposal, this.#mostAvoidedShare);
    if (refusal !== undefined) return refusal;
    // A policy may go on using its list of jobs.
    this.#keep("jobs" in proposal ? { ...proposal, jobs: Array.from(proposal.jobs) } : proposal);
    commitProposal(this.#state, proposal);
    return undefined;
  }

  mayRerun(job: JobId): boolean {
    return mayRerun(this.#state, job);
  }

  wakeAt(time: number): void {
    if (time === this.#lastWake || !(time > this.#state.now) || time === Infinity) return;
    this.#lastWake = time;
    this.wakes.push(time, NONE);
  }

  takeDecisions(): readonly Decision[] {
    const decisions = this.#decisions ?? NO_DECISIONS;
    this.#decisions = undefined;
    return decisions;
  }

  #keep(decision: Decision): void {
    if (this.#decisions === undefined) this.#decisions = [decision];
    else this.#decisions.push(decision);
  }
}

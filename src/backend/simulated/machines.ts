import { widenColumns } from "../../core/columns.ts";
import type { Slice } from "../../core/decisions.ts";
import type { BackendEvent, Ended, Started } from "../../core/events.ts";
import { Heap } from "../../core/heap.ts";
import type { AttemptId, JobId, NodeId } from "../../core/jobs.ts";
import { OUTCOME_CODES, OUTCOMES } from "../../core/outcome.ts";
import { Random } from "../../core/random.ts";
import { HOUR } from "../../core/units.ts";
import { type Fault, NodeFaults } from "./node-faults.ts";
import { hasNodeFaults, type Scenario } from "./scenario.ts";
import type { Fates } from "./truth.ts";

/** A bad node fails an attempt at a uniform point of what is left of it, or of this if shorter. */
const BAD_NODE_FAILS_WITHIN_SECONDS = HOUR;

const Phase = { over: 0, running: 1, suspended: 2 } as const;

/** By attempt. Zeros are not written, so the columns that a replay never needs stay unmapped. */
class Runs {
  phase: Uint8Array = new Uint8Array(0);
  job: Int32Array = new Int32Array(0);
  outcome: Uint8Array = new Uint8Array(0);
  exitCode: Int32Array = new Int32Array(0);
  /** 1 if a fault or a stop came before the end that was foreseen. */
  isCutShort: Uint8Array = new Uint8Array(0);
  /** When it will end; while it is suspended, how long it has left. */
  due: Float64Array = new Float64Array(0);
  /** When it began, moved later by each suspension; during one, how long it has run. */
  began: Float64Array = new Float64Array(0);
  peakMemoryBytes: Float64Array = new Float64Array(0);
  inheritedSeconds: Float64Array = new Float64Array(0);
  keptSeconds: Float64Array = new Float64Array(0);
}

export interface MachineSettings {
  readonly nodeCount: number;
  readonly fates: Fates;
  readonly scenario: Scenario;
  readonly seed: number;
  readonly firstTime: number;
  readonly expectedAttempts: number;
  /** Event records are reused. */
  report(event: BackendEvent): void;
}

/** Simulated nodes on a virtual clock. They run attempts where they are told to, and have faults. */
export class Machines {
  readonly #runs = new Runs();
  readonly #ends = new Heap();
  readonly #settings: MachineSettings;
  readonly #random: Random;
  readonly #faults: NodeFaults;
  /** Kept only where nodes can fail. */
  readonly #placements: Map<AttemptId, readonly Slice[]> | undefined;
  readonly #started: Started = { kind: "started", attempt: 0, at: 0.5 };
  readonly #ended: Ended = {
    kind: "ended",
    attempt: 0,
    at: 0.5,
    outcome: "completed",
    exitCode: 0,
    peakMemoryBytes: 0.5,
  };
  #now: number;

  constructor(settings: MachineSettings) {
    const { nodeCount, scenario, firstTime } = settings;
    this.#settings = settings;
    this.#now = firstTime;
    this.#random = new Random(settings.seed).fork();
    this.#faults = new NodeFaults(nodeCount, scenario, firstTime, this.#random.fork());
    this.#placements = hasNodeFaults(scenario) ? new Map() : undefined;
    widenColumns(this.#runs, Math.max(64, settings.expectedAttempts));
  }

  /** When an attempt next ends, or a node next changes. */
  get nextTime(): number {
    const ends = this.#ends;
    while (ends.size > 0 && !this.#isDue(ends.first, ends.firstKey)) ends.pop();
    return Math.min(ends.firstKey, this.#faults.nextTime);
  }

  /** How long an attempt that has ended really ran, and how much of that a later one inherited. */
  ranSeconds(attempt: AttemptId): number {
    return this.#runs.due[attempt] - this.#runs.began[attempt];
  }

  keptSeconds(attempt: AttemptId): number {
    return this.#runs.keptSeconds[attempt];
  }

  ranItsCourse(attempt: AttemptId): boolean {
    return this.#runs.isCutShort[attempt] === 0;
  }

  hasFault(node: NodeId, fault: Fault): boolean {
    return this.#faults.has(node, fault);
  }

  /** Moves the clock, at most to `nextTime`. Ends come in the order in which they were set. */
  advanceTo(now: number): void {
    this.#now = now;
    while (this.#faults.nextTime <= now) this.#faults.advance(this.#nodeChanged);
    const ends = this.#ends;
    while (ends.firstKey <= now) {
      const time = ends.firstKey;
      const attempt = ends.pop();
      if (this.#isDue(attempt, time)) this.#end(attempt);
    }
  }

  start(
    attempt: AttemptId,
    job: JobId,
    memoryBytes: number,
    limitSeconds: number,
    placement: readonly Slice[],
  ): void {
    const runs = this.#runs;
    if (attempt >= runs.phase.length) widenColumns(runs, attempt * 2);
    const fate = this.#settings.fates.foresee(job, memoryBytes, limitSeconds);
    runs.phase[attempt] = Phase.running;
    runs.job[attempt] = job;
    runs.began[attempt] = this.#now;
    if (fate.exitCode !== 0) runs.exitCode[attempt] = fate.exitCode;
    if (fate.peakMemoryBytes > 0) runs.peakMemoryBytes[attempt] = fate.peakMemoryBytes;
    if (fate.inheritedSeconds > 0) runs.inheritedSeconds[attempt] = fate.inheritedSeconds;
    this.#endIn(attempt, fate.seconds, fate.outcome);
    const { preemptEverySeconds } = this.#settings.scenario;
    if (preemptEverySeconds) {
      this.#cutShort(
        attempt,
        this.#random.exponential(preemptEverySeconds),
        OUTCOME_CODES.preempted,
      );
    }
    if (this.#placements) {
      this.#placements.set(attempt, placement);
      this.#meetFaults(attempt, placement);
    }
    this.#started.attempt = attempt;
    this.#started.at = this.#now;
    this.#settings.report(this.#started);
  }

  stop(attempt: AttemptId): void {
    this.#kill(attempt, OUTCOME_CODES.stopped);
  }

  suspend(attempt: AttemptId): void {
    if (this.#runs.phase[attempt] !== Phase.running) return;
    this.#freeze(attempt);
    this.#settings.report({ kind: "suspended", attempt });
  }

  resume(attempt: AttemptId): void {
    if (this.#runs.phase[attempt] !== Phase.suspended) return;
    this.#thaw(attempt);
    this.#meetFaults(attempt, this.#placements?.get(attempt) ?? []);
    this.#settings.report({ kind: "resumed", attempt });
  }

  readonly #nodeChanged = (node: NodeId, fault: Fault, isOn: boolean): void => {
    if (fault === "crash") this.#settings.report({ kind: isOn ? "nodeLost" : "nodeBack", node });
    if (!isOn) return;
    for (const [attempt, placement] of this.#placements ?? []) {
      if (placement.some((slice) => slice.node === node)) this.#suffer(attempt, fault);
    }
  };

  #meetFaults(attempt: AttemptId, placement: readonly Slice[]): void {
    for (const { node } of placement) {
      if (this.#faults.has(node, "crash")) this.#suffer(attempt, "crash");
      else if (this.#faults.has(node, "bad")) this.#suffer(attempt, "bad");
    }
  }

  #suffer(attempt: AttemptId, fault: Fault): void {
    if (fault === "crash") {
      this.#kill(attempt, OUTCOME_CODES["node-failure"]);
    } else if (this.#runs.phase[attempt] === Phase.running) {
      const span = Math.min(this.#runs.due[attempt] - this.#now, BAD_NODE_FAILS_WITHIN_SECONDS);
      this.#runs.exitCode[attempt] = 0;
      this.#cutShort(attempt, this.#random.next() * span, OUTCOME_CODES.failed);
    }
  }

  #kill(attempt: AttemptId, outcome: number): void {
    if (this.#runs.phase[attempt] === Phase.suspended) this.#thaw(attempt);
    if (this.#runs.phase[attempt] === Phase.running) this.#cutShort(attempt, 0, outcome);
  }

  #freeze(attempt: AttemptId): void {
    const runs = this.#runs;
    runs.phase[attempt] = Phase.suspended;
    runs.due[attempt] -= this.#now;
    runs.began[attempt] = this.#now - runs.began[attempt];
  }

  #thaw(attempt: AttemptId): void {
    const runs = this.#runs;
    runs.phase[attempt] = Phase.running;
    runs.began[attempt] = this.#now - runs.began[attempt];
    this.#endIn(attempt, runs.due[attempt], runs.outcome[attempt]);
  }

  #cutShort(attempt: AttemptId, seconds: number, outcome: number): void {
    if (this.#now + seconds >= this.#runs.due[attempt]) return;
    this.#runs.isCutShort[attempt] = 1;
    this.#endIn(attempt, seconds, outcome);
  }

  #endIn(attempt: AttemptId, seconds: number, outcome: number): void {
    this.#runs.due[attempt] = this.#now + seconds;
    this.#runs.outcome[attempt] = outcome;
    this.#ends.push(this.#now + seconds, attempt);
  }

  /** An end that was moved leaves its old entry in the heap. */
  #isDue(attempt: AttemptId, time: number): boolean {
    return this.#runs.phase[attempt] === Phase.running && this.#runs.due[attempt] === time;
  }

  #end(attempt: AttemptId): void {
    const runs = this.#runs;
    const outcome = runs.outcome[attempt];
    runs.phase[attempt] = Phase.over;
    this.#placements?.delete(attempt);
    if (outcome !== OUTCOME_CODES.completed) {
      const { fates } = this.#settings;
      const inherited = runs.inheritedSeconds[attempt];
      const kept = fates.keep(runs.job[attempt], inherited, this.ranSeconds(attempt), outcome);
      if (kept > 0) runs.keptSeconds[attempt] = kept;
    }
    const event = this.#ended;
    event.attempt = attempt;
    event.at = this.#now;
    event.outcome = OUTCOMES[outcome];
    event.exitCode = outcome === OUTCOME_CODES.failed ? runs.exitCode[attempt] : 0;
    event.peakMemoryBytes = runs.peakMemoryBytes[attempt];
    this.#settings.report(event);
  }
}

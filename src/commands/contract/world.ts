import assert from "node:assert/strict";
import { Sign } from "../../core/attempts.ts";
import type { Abilities } from "../../core/backend.ts";
import type { Decision, Start } from "../../core/decisions.ts";
import type { Ended, Event } from "../../core/events.ts";
import { JOB_STATES, type JobRequest, JobState, jobRequest, Trait } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { RemedyPolicy, SchedulePolicy } from "../../core/policies.ts";
import { Random } from "../../core/random.ts";
import { MIB } from "../../core/units.ts";
import { Engine } from "../../engine/engine.ts";
import { createForecaster } from "../../forecast/forecasters.ts";

export interface WorldSettings {
  seed: number;
  placesJobs: boolean;
  schedule: SchedulePolicy;
  remedy: RemedyPolicy;
}

interface Process {
  readonly start: Start;
  readonly cpus: number;
  isSuspended?: boolean;
  isStopping?: boolean;
  /** The engine was told of an end that the cluster cannot yet confirm. */
  isUnconfirmed?: boolean;
}

const MOST_CALM_ROUNDS = 5000;
const FAILURES: Outcome[] = ["failed", "out-of-memory", "timeout", "preempted", "node-failure"];

function randomJob(random: Random, job: number): JobRequest {
  const sweep = Math.floor(job / 5);
  const trait = (bit: number, chance: number): number => (random.chance(chance) ? bit : 0);
  return jobRequest({
    name: `sweep${sweep}`,
    tier: random.below(4),
    cpus: 1 + random.below(4),
    memoryBytes: random.below(4) * 100 * MIB,
    limitSeconds: random.below(3) * 60,
    retries: random.below(2),
    traits:
      trait(Trait.idempotent, 0.3) | trait(Trait.neverRerun, 0.1) | trait(Trait.checkpoint, 0.1),
    gates: [sweep + 1],
    after: sweep > 0 && random.chance(0.3) ? [1 + random.below(sweep)] : [],
  });
}

/**
 * An unkind world for the real engine: jobs and nodes fail, reports come late and twice, people
 * cancel and pause, and the engine is rebuilt from its journal. It keeps its own account of what
 * runs, and checks each decision against that.
 */
export class World {
  engine: Engine;
  readonly requests: JobRequest[] = [];
  readonly journal: string[] = [];
  readonly completed: Set<number> = new Set<number>();
  readonly cancelled: Set<number> = new Set<number>();
  restarts: number = 0;
  readonly #settings: WorldSettings;
  readonly #random: Random;
  readonly #nodes: NodeSpec[];
  readonly #processes = new Map<number, Process>();
  readonly #hasRun = new Set<number>();
  readonly #reported: Event[] = [];
  /** What the backend will say of the last round's orders. */
  readonly #answers: Event[] = [];
  #now = 0;

  constructor(settings: WorldSettings) {
    this.#settings = settings;
    const random = new Random(settings.seed);
    this.#random = random;
    this.#nodes = Array.from({ length: 1 + random.below(4) }, (_, node) => ({
      name: `n${node}`,
      cpus: 4 + random.below(5),
      memoryBytes: (4 + random.below(20)) * 100 * MIB,
      gpus: 0,
    }));
    this.engine = this.#newEngine();
    this.#tell({ kind: "ticked", now: 0 });
  }

  /** So many steps of trouble, and then calm until all that can end has ended. */
  play(steps: number): this {
    for (let step = 0; step < steps; step++) {
      this.#now += this.#random.below(30);
      this.#tell({ kind: "ticked", now: this.#now });
      this.#makeTrouble();
      this.#moveProcesses(0.3);
      this.#decide();
    }
    this.#tell({ kind: "unpaused" });
    for (const node of this.#nodes.keys()) this.#tell({ kind: "nodeBack", node });
    for (let step = 0; this.engine.hasWork || this.#processes.size > 0; step++) {
      assert(step < MOST_CALM_ROUNDS, "the batch does not end, though nothing fails any more");
      const idleUntil = this.#processes.size === 0 ? this.engine.nextWake : Infinity;
      this.#now = Math.max(this.#now + 10, idleUntil < Infinity ? idleUntil : 0);
      this.#tell({ kind: "ticked", now: this.#now });
      this.#moveProcesses(0);
      this.#decide();
    }
    this.#checkEnd();
    return this;
  }

  #checkEnd(): void {
    const { jobs } = this.engine.view;
    for (let job = 0; job < jobs.count; job++) {
      const state = jobs.state[job];
      assert(
        state >= JobState.held || state === JobState.blocked,
        `job ${job} is left ${JOB_STATES[state]}`,
      );
      assert(
        state !== JobState.completed || this.completed.has(job),
        `job ${job} counts as completed, though no attempt completed`,
      );
    }
  }

  #newEngine(): Engine {
    const { placesJobs, ...policies } = this.#settings;
    const abilities: Abilities = new Set(
      placesJobs ? ["amend", "avoid"] : ["place", "suspend", "avoid"],
    );
    const forecaster = createForecaster("last");
    return new Engine({ ...policies, abilities, forecaster, nodes: this.#nodes });
  }

  #tell(event: Event): void {
    this.journal.push(JSON.stringify(event));
    this.engine.apply(event);
  }

  #report(event: Event): void {
    this.#reported.push(event);
    this.#tell(event);
  }

  #makeTrouble(): void {
    const random = this.#random;
    while (this.requests.length < 60 && random.chance(0.6)) {
      this.requests.push(randomJob(random, this.requests.length));
      this.#tell({ kind: "submitted", request: this.requests[this.requests.length - 1] });
    }
    const job = random.below(this.requests.length);
    if (random.chance(0.04) && job < this.requests.length) {
      this.#tell({ kind: "cancelled", jobs: [job] });
      if (this.engine.view.jobs.state[job] === JobState.cancelled) this.cancelled.add(job);
    }
    if (random.chance(0.15)) this.#tell({ kind: random.chance(0.2) ? "paused" : "unpaused" });
    if (random.chance(0.02)) this.#tell({ kind: "interrupted" });
    if (random.chance(0.1)) {
      const node = random.below(this.#nodes.length);
      this.#tell({ kind: random.chance(0.4) ? "nodeLost" : "nodeBack", node });
    }
    if (random.chance(0.2) && this.#reported.length > 0) {
      this.#tell(this.#reported[random.below(this.#reported.length)]);
    }
    if (random.chance(0.06)) this.#restart();
  }

  #moveProcesses(failureChance: number): void {
    const random = this.#random;
    const at = this.#now;
    for (const [attempt, process] of this.#processes) {
      const nodes = [this.#nodes[attempt % this.#nodes.length].name];
      if (random.chance(0.7)) this.#report({ kind: "started", attempt, at, nodes });
      if (random.chance(0.6) || (process.isSuspended && !process.isStopping)) continue;
      const failure = random.chance(failureChance) && FAILURES[random.below(FAILURES.length)];
      const outcome =
        failure || (process.isStopping && random.chance(0.8) ? "stopped" : "completed");
      const ended: Ended = { kind: "ended", attempt, at, outcome, peakMemoryBytes: 90 * MIB };
      if (outcome === "node-failure" && !process.isUnconfirmed && random.chance(0.5)) {
        process.isUnconfirmed = true;
        process.isSuspended = false;
        this.#report({ ...ended, signs: Sign.unconfirmed });
        continue;
      }
      const { job } = process.start;
      this.#processes.delete(attempt);
      if (outcome !== "stopped") this.#hasRun.add(job);
      if (outcome === "completed") this.completed.add(job);
      this.#report(ended);
    }
  }

  #decide(): void {
    for (const decision of this.engine.decide()) {
      this.journal.push(JSON.stringify(decision));
      assert(decision.reason.code !== "", `a ${decision.kind} has a reason without a code`);
      this.#carryOut(decision);
      this.#checkCapacity();
    }
    for (const answer of this.#answers.splice(0)) this.#tell(answer);
    const { jobs, stateCounts } = this.engine.view;
    const counts = Array.from(stateCounts, () => 0);
    for (let job = 0; job < jobs.count; job++) counts[jobs.state[job]]++;
    assert.deepEqual(Array.from(stateCounts), counts, "the counts of jobs by state are wrong");
  }

  #carryOut(decision: Decision): void {
    if (decision.kind === "start") {
      this.#checkStart(decision);
      const cpus = this.engine.view.attempts.cpus[decision.attempt];
      this.#processes.set(decision.attempt, { start: decision, cpus });
      return;
    }
    const process = "attempt" in decision && this.#processes.get(decision.attempt);
    if (!process) return;
    const { attempt } = decision;
    if (decision.kind === "stop") {
      process.isStopping = true;
    } else if (decision.kind === "amend") {
      const { memoryBytes, limitSeconds } = decision;
      this.#answers.push({ kind: "amended", attempt, memoryBytes, limitSeconds });
    } else {
      process.isSuspended = decision.kind === "suspend";
      this.#answers.push({ kind: process.isSuspended ? "suspended" : "resumed", attempt });
    }
  }

  #checkStart({ job, attempt }: Start): void {
    const { traits, after, memoryBytes, limitSeconds } = this.requests[job];
    const { attempts } = this.engine.view;
    const copies = [...this.#processes.values()].filter(({ start }) => start.job === job);
    const awaited = [...this.requests.keys()].filter((other) =>
      after.includes(this.requests[other].gates[0]),
    );
    const never = (isSo: boolean, how: string): void => assert(!isSo, `job ${job} started ${how}`);
    const isOnce = !(traits & Trait.idempotent);
    never(this.engine.isPaused, "during a pause");
    never(this.cancelled.has(job), "after a cancel");
    never(
      awaited.some((other) => !this.completed.has(other)),
      "before a dependency",
    );
    never(isOnce && copies.length > 0, "beside a live copy, though it is not idempotent");
    never(isOnce && this.completed.has(job), "after completing");
    never(
      (traits & Trait.neverRerun) !== 0 && this.#hasRun.has(job),
      "again despite `rerun: never`",
    );
    never(memoryBytes > 0 && attempts.memoryBytes[attempt] > 8 * memoryBytes, "past its maxMemory");
    never(
      limitSeconds > 0 && attempts.limitSeconds[attempt] > 4 * limitSeconds,
      "past its maxTime",
    );
  }

  #checkCapacity(): void {
    const free = this.#nodes.map(({ cpus, memoryBytes }) => ({ cpus, memoryBytes }));
    for (const { start, cpus, isSuspended, isUnconfirmed } of this.#processes.values()) {
      if (isSuspended || isUnconfirmed) continue;
      for (const { node, share } of start.placement) {
        free[node].cpus -= share * cpus;
        free[node].memoryBytes -= share * start.packedMemoryBytes;
      }
    }
    const overfull = free.filter(({ cpus, memoryBytes }) => cpus < -1e-6 || memoryBytes < -1);
    assert(overfull.length === 0, "a node is over its capacity");
  }

  /** Applying the journal must give the same tables, with no policy asked. */
  #restart(): void {
    const before = this.engine.view;
    this.engine = this.#newEngine();
    for (const entry of this.journal.map((line) => JSON.parse(line))) {
      if ("reason" in entry) this.engine.restore(entry);
      else this.engine.apply(entry);
    }
    const { jobs, attempts, cluster } = this.engine.view;
    assert.deepEqual(
      [tableText(jobs), tableText(attempts), cluster.free],
      [tableText(before.jobs), tableText(before.attempts), before.cluster.free],
      "the journal does not restore the state: only the engine may change the tables",
    );
    this.restarts++;
  }
}

const tableText = (table: object): string => Object.entries(table).join("\n");

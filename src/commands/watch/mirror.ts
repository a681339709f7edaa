import { randomUUID } from "node:crypto";
import { Sign } from "../../core/attempts.ts";
import type { Decision } from "../../core/decisions.ts";
import { type JobId, NONE } from "../../core/jobs.ts";
import { explain, reason } from "../../core/reason.ts";
import { Engine, type EngineSettings } from "../../engine/engine.ts";
import type { Followed, Step } from "./tracker.ts";
import type { Wish } from "./wishes.ts";

const NEW_JOB = reason("own-attempt", "a requeued job is followed as a new one");
const RESUMED = reason("resumed", "a person put it back in service");

/** An engine that is told what the cluster's users do, and whose decisions become wishes. */
export class Mirror {
  readonly id: string = randomUUID();
  readonly engine: Engine;
  readonly #ids: string[] = [];
  readonly #jobs = new Map<string, JobId>();
  /** The attempts that have not ended, or have yet to be judged. */
  readonly #followed = new Map<JobId, Followed>();
  #ended: JobId[] = [];
  #wishes: Wish[] = [];

  constructor(settings: Omit<EngineSettings, "abilities">) {
    this.engine = new Engine({ ...settings, abilities: new Set(["avoid"]) });
  }

  /** With its user and name, by which an operator would search for it. */
  nameOf(job: JobId): string {
    const { view } = this.engine;
    return `${this.#ids[job]} ${view.label(view.jobs.user[job])}/${view.label(view.jobs.name[job])}`;
  }

  /** The latest job that the engine has under one of Slurm's ids. */
  jobOf(id: string | undefined): JobId | undefined {
    return id === undefined ? undefined : this.#jobs.get(id);
  }

  /** Moves the clock, with a round of decisions before it leaves a moment and at each wake. */
  advanceTo(time: number): void {
    const { engine } = this;
    if (time <= engine.view.now) return;
    this.decide();
    while (engine.nextWake < time) {
      engine.apply({ kind: "ticked", now: engine.nextWake });
      this.decide();
    }
    engine.apply({ kind: "ticked", now: time });
  }

  take({ kind, attempt: followed, at }: Step): void {
    const { engine } = this;
    const { request, nodes, start, ending } = followed.seen;
    this.advanceTo(at);
    if (kind === "submitted") {
      followed.job = this.#ids.push(followed.seen.id) - 1;
      this.#jobs.set(followed.seen.id, followed.job);
      this.#followed.set(followed.job, followed);
      engine.apply({ kind: "submitted", request });
      engine.apply({ kind: "adopted", job: followed.job });
      return;
    }
    const attempt = engine.view.jobs.lastAttempt[followed.job];
    if (kind === "started") {
      // Its owner may have changed it while it waited.
      const { memoryBytes, limitSeconds } = request;
      engine.apply({ kind: "amended", attempt, memoryBytes, limitSeconds });
      engine.apply({
        kind: "started",
        attempt,
        at: start,
        nodes: nodes.length > 0 ? nodes : undefined,
      });
    } else if (ending) {
      engine.apply({ kind: "ended", attempt, ...ending, signs: start > 0 ? 0 : Sign.cannotStart });
      this.#ended.push(followed.job);
    }
  }

  decide(): void {
    for (const decision of this.engine.decide()) this.#wishFor(decision);
    for (const job of this.#ended) this.#followed.delete(job);
    this.#ended = [];
  }

  takeWishes(): Wish[] {
    const wishes = this.#wishes;
    this.#wishes = [];
    return wishes;
  }

  /** The nodes that the remedy now distrusts. */
  get suspects(): string[] {
    const { cluster } = this.engine.view;
    return cluster.nodes.filter((_, node) => cluster.isAvoided(node)).map(({ name }) => name);
  }

  trust(name: string): void {
    const { cluster } = this.engine.view;
    const node = cluster.nodes.findIndex((each) => each.name === name);
    if (node !== NONE && cluster.isAvoided(node))
      this.engine.restore({ kind: "trust", node, reason: RESUMED });
  }

  #wishFor(decision: Decision): void {
    const { now: at, cluster, attempts } = this.engine.view;
    if (decision.kind === "avoid") {
      const { name: node, partitions = [] } = cluster.nodes[decision.node];
      this.#wishes.push({ action: "drain", at, why: explain(decision.reason), node, partitions });
    } else if (decision.kind === "stop") {
      const attempt = this.#followed.get(attempts.job[decision.attempt]);
      const limitSeconds = attempts.limitSeconds[decision.attempt];
      if (attempt)
        this.#wishes.push({
          action: "stop",
          at,
          why: explain(decision.reason),
          attempt,
          limitSeconds,
        });
    } else if (decision.kind === "retry") {
      const { job, memoryBytes = 0 } = decision;
      const attempt = this.#followed.get(job);
      if (attempt)
        this.#wishes.push({
          action: "requeue",
          at,
          why: explain(decision.reason),
          attempt,
          memoryBytes,
        });
      this.engine.restore({ kind: "giveUp", job, reason: NEW_JOB });
    }
  }
}

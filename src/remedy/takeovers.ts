import { AttemptState } from "../core/attempts.ts";
import type { Proposal } from "../core/decisions.ts";
import { type AttemptId, type JobId, JobState, NONE, type NodeId } from "../core/jobs.ts";
import { addUnder } from "../core/lists.ts";
import type { Plan, Remedy, View } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { isInterruption, isUrgent } from "./attempts.ts";

const MAKE_ROOM = reason("make-room", "an urgent job that lost its node takes its place");
const ROOM_AGAIN = reason("room-again", "there is room for it again");

interface Offer {
  readonly node: NodeId;
  readonly displaced: readonly AttemptId[];
  /** The highest tier that must give way, or NONE on a node with room to spare. */
  readonly tier: number;
}

/**
 * Restarts an urgent job that was interrupted at once, on a standby node: an idle one, or else the
 * one with the least important work, which is suspended until there is room again.
 */
export class Takeovers implements Remedy {
  readonly #view: View;
  readonly #standbysOf: (job: JobId) => Iterable<NodeId>;
  readonly #interrupted = new Set<JobId>();
  readonly #suspended = new Set<AttemptId>();

  constructor(view: View, standbysOf: (job: JobId) => Iterable<NodeId>) {
    this.#view = view;
    this.#standbysOf = standbysOf;
  }

  ended(attempt: AttemptId): void {
    const { attempts } = this.#view;
    if (this.#suspended.size > 0) this.#suspended.delete(attempt);
    const job = attempts.job[attempt];
    if (isInterruption(attempts.outcome[attempt]) && isUrgent(this.#view, job))
      this.#interrupted.add(job);
  }

  committed(decision: Proposal): void {
    if (decision.kind === "resume") this.#suspended.delete(decision.attempt);
    else if (decision.kind === "suspend" && decision.reason.code === MAKE_ROOM.code) {
      this.#suspended.add(decision.attempt);
    }
  }

  beforeSchedule(plan: Plan): void {
    const { jobs, abilities } = this.#view;
    if (this.#interrupted.size > 0) {
      const mayAct = abilities.has("place") && abilities.has("suspend");
      for (const job of [...this.#interrupted].sort(
        (one, other) => jobs.tier[other] - jobs.tier[one],
      )) {
        if (jobs.state[job] === JobState.deferred) continue;
        this.#interrupted.delete(job);
        if (mayAct && jobs.state[job] === JobState.waiting && !plan.isFull)
          this.#takeOver(job, plan);
      }
    }
    if (this.#suspended.size === 0) return;
    for (const attempt of this.#suspended)
      plan.propose({ kind: "resume", attempt, reason: ROOM_AGAIN });
  }

  #takeOver(job: JobId, plan: Plan): void {
    const { cluster, jobs } = this.#view;
    if (jobs.nodeCount[job] > 1) return;
    const lesserWork = this.#lesserWorkByNode();
    let best: Offer | undefined;
    for (const node of this.#standbysOf(job)) {
      if (!cluster.isUp(node) || cluster.isAvoided(node) || !cluster.admits(node, job)) continue;
      const offer = this.#offerOf(node, job, lesserWork.get(node) ?? [], plan);
      if (offer !== undefined && offer.tier < (best?.tier ?? Infinity)) best = offer;
    }
    if (best === undefined) return;
    for (const attempt of best.displaced)
      plan.propose({ kind: "suspend", attempt, reason: MAKE_ROOM });
    const facts = { node: cluster.nodes[best.node].name, count: best.displaced.length };
    const wording = `it is urgent, so it moves at once to {node}, ${
      best.displaced.length > 0 ? "where {count} lesser attempts give way" : "which has room"
    }`;
    plan.start(job, reason("standby", wording, facts), best.node);
  }

  /** An attempt that spans nodes is left alone: it could resume only with all of them free. */
  #lesserWorkByNode(): Map<NodeId, AttemptId[]> {
    const view = this.#view;
    const { attempts, cluster } = view;
    const byNode = new Map<NodeId, AttemptId[]>();
    for (const attempt of Array.from(view.liveAttempts)) {
      const isRunning =
        attempts.state[attempt] === AttemptState.running && !attempts.isStopping[attempt];
      if (!isRunning || this.#suspended.has(attempt) || isUrgent(view, attempts.job[attempt]))
        continue;
      const [{ node, share }] = cluster.placementOf(attempt);
      if (share === 1) addUnder(byNode, node, attempt);
    }
    return byNode;
  }

  #offerOf(node: NodeId, job: JobId, lesser: AttemptId[], plan: Plan): Offer | undefined {
    const { jobs, attempts, cluster } = this.#view;
    const tierOf = (attempt: AttemptId): number => jobs.tier[attempts.job[attempt]];
    let cpus = jobs.cpus[job] - cluster.freeByNode.cpus[node];
    let bytes = plan.packedMemoryBytes(job) - cluster.freeByNode.memoryBytes[node];
    let gpus = jobs.gpus[job] - cluster.freeByNode.gpus[node];
    const isShort = (): boolean => Math.max(cpus, bytes, gpus) > 1e-9;
    const displaced: AttemptId[] = [];
    for (const attempt of lesser.sort((one, other) => tierOf(one) - tierOf(other) || other - one)) {
      if (!isShort()) break;
      displaced.push(attempt);
      cpus -= attempts.cpus[attempt];
      bytes -= attempts.packedMemoryBytes[attempt];
      gpus -= attempts.gpus[attempt];
    }
    return isShort()
      ? undefined
      : { node, displaced, tier: Math.max(NONE, ...displaced.map(tierOf)) };
  }
}

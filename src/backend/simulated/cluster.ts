import type { Abilities } from "../../core/backend.ts";
import type { Slice } from "../../core/decisions.ts";
import type { BackendEvent } from "../../core/events.ts";
import type { AttemptId, NodeId } from "../../core/jobs.ts";
import type { NodeSpec } from "../../core/nodes.ts";
import { Random } from "../../core/random.ts";
import { ClusterQueue, type Ticket } from "./cluster-queue.ts";
import { type MachineSettings, Machines } from "./machines.ts";
import { Post } from "./post.ts";
import type { Scenario } from "./scenario.ts";

export interface ClusterSettings extends Omit<MachineSettings, "nodeCount"> {
  readonly nodes: readonly NodeSpec[];
}

export function abilitiesIn({ clusterPlaces }: Scenario): Abilities {
  return new Set(clusterPlaces ? ["amend", "avoid"] : ["place", "suspend", "avoid"]);
}

/** Simulated machines, behind a queue of their own and a faulty post if the scenario has those. */
export class SimulatedCluster {
  readonly machines: Machines;
  readonly #nodes: readonly NodeSpec[];
  readonly #report: (event: BackendEvent) => void;
  readonly #queue: ClusterQueue | undefined;
  readonly #post: Post | undefined;
  readonly #avoided = new Set<NodeId>();
  #now: number;

  constructor(settings: ClusterSettings) {
    const { nodes, scenario, seed, report } = settings;
    const isPlain = !scenario.clusterPlaces && !scenario.reports;
    this.#nodes = nodes;
    this.#report = report;
    this.#now = settings.firstTime;
    this.machines = new Machines({
      ...settings,
      nodeCount: nodes.length,
      report: isPlain ? report : (event) => this.#heard(event),
    });
    if (!isPlain) this.#post = new Post(scenario.reports ?? {}, new Random(seed));
    if (scenario.clusterPlaces) {
      const isClosed = (node: NodeId): boolean =>
        this.#avoided.has(node) || this.machines.hasFault(node, "crash");
      this.#queue = new ClusterQueue(nodes, isClosed);
    }
  }

  get now(): number {
    return this.#now;
  }

  get nextTime(): number {
    if (this.#post === undefined) return this.machines.nextTime;
    if (this.#queue?.isStirred) return this.#now;
    return Math.min(this.machines.nextTime, this.#post.nextTime);
  }

  advanceTo(now: number): void {
    this.#now = now;
    this.machines.advanceTo(now);
    if (this.#queue?.isStirred)
      this.#queue.pass((ticket, placement) => this.start(ticket, placement));
    this.#post?.deliver(now, this.#report);
  }

  /** With no placement, the attempt waits in the cluster's own queue. */
  start(ticket: Ticket, placement: readonly Slice[]): void {
    const { attempt, job, memoryBytes, limitSeconds } = ticket;
    if (placement.length === 0) this.#queue?.submit(ticket);
    else this.machines.start(attempt, job, memoryBytes, limitSeconds, placement);
  }

  stop(attempt: AttemptId): void {
    if (!this.#queue?.withdraw(attempt)) this.machines.stop(attempt);
    else this.#heard({ kind: "ended", attempt, at: this.#now, outcome: "stopped" });
  }

  /** It comes too late for an attempt that has started. */
  amend(attempt: AttemptId, memoryBytes: number, limitSeconds: number): void {
    const ticket = this.#queue?.waiting(attempt);
    if (ticket === undefined) return;
    Object.assign(ticket, { memoryBytes, limitSeconds });
    this.#heard({ kind: "amended", attempt, memoryBytes, limitSeconds });
  }

  setAvoided(node: NodeId, isAvoided: boolean): void {
    if (isAvoided) this.#avoided.add(node);
    else this.#avoided.delete(node);
    if (this.#queue) this.#queue.isStirred = true;
  }

  #heard(event: BackendEvent): void {
    const queue = this.#queue;
    if (queue && event.kind === "started") {
      const nodes = queue.placementOf(event.attempt).map(({ node }) => this.#nodes[node].name);
      this.#post?.send({ ...event, nodes }, this.#now);
      return;
    }
    if (event.kind === "ended") queue?.ended(event.attempt);
    else if (queue) queue.isStirred = true;
    this.#post?.send(event, this.#now);
  }
}

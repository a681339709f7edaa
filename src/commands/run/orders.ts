import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { AttemptState } from "../../core/attempts.ts";
import type { Launch, Order } from "../../core/backend.ts";
import type { Decision } from "../../core/decisions.ts";
import { type AttemptId, NONE, type NodeId, Trait } from "../../core/jobs.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { attemptsOf } from "../ledger/handles.ts";
import type { Ledger } from "../ledger/ledger.ts";

/** Turns decisions into what a backend needs to carry them out. */
export class Orders {
  readonly #ledger: Ledger;
  readonly #logFolders = new Set<string>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  of(decisions: readonly Decision[]): Order[] {
    return decisions.flatMap((decision): Order[] => {
      switch (decision.kind) {
        case "start":
          return [{ kind: "start", launch: this.launch(decision.attempt) }];
        case "stop":
        case "suspend":
        case "resume":
        case "amend":
          return [decision];
        case "avoid":
        case "trust":
          return [this.#avoid()];
        default:
          return [];
      }
    });
  }

  /** What an earlier controller decided, and may not have lived to tell the backend. */
  standing(): Order[] {
    const { attempts, liveAttempts, cluster } = this.#ledger.view;
    const orders: Order[] = cluster.avoidedCount > 0 ? [this.#avoid()] : [];
    for (const attempt of Array.from(liveAttempts)) {
      const isSuspended = attempts.state[attempt] === AttemptState.suspended;
      const isVacant = this.#ledger.engine.vacant.has(attempt);
      if (attempts.isStopping[attempt]) orders.push({ kind: "stop", attempt });
      else if (isSuspended !== isVacant)
        orders.push({ kind: isVacant ? "suspend" : "resume", attempt });
    }
    return orders;
  }

  launch(attempt: AttemptId): Launch {
    const ledger = this.#ledger;
    const { jobs, attempts, cluster } = ledger.view;
    const job = attempts.job[attempt];
    const { key, command } = ledger.specs[job];
    const { number } = ledger.notes[attempt];
    const placement = cluster.placesJobs ? [] : cluster.placementOf(attempt);
    return {
      attempt,
      token: `${ledger.batch.token}-${job + 1}-${number}`,
      key,
      name: ledger.view.label(jobs.name[job]),
      number,
      command,
      cpus: attempts.cpus[attempt],
      memoryBytes: attempts.memoryBytes[attempt],
      gpus: attempts.gpus[attempt],
      nodeCount: jobs.nodeCount[job],
      limitSeconds: attempts.limitSeconds[attempt],
      tier: jobs.tier[job],
      nodes: placement.map(({ node }) => cluster.nodes[node].name),
      shunnedNodes: this.#shunnedBy(attempt).map((node) => cluster.nodes[node].name),
      clearsOutputs: this.#isFreshRerun(attempt),
      logPath: this.#withFolder(ledger.logPath(attempt)),
    };
  }

  /** The node that a retry is to keep off, and for a copy, those of the job's other attempts. */
  #shunnedBy(attempt: AttemptId): NodeId[] {
    const { attempts, cluster } = this.#ledger.view;
    const job = attempts.job[attempt];
    const others = (attempts.isCopy[attempt] ? attemptsOf(this.#ledger.view, job) : [])
      .filter((other) => other !== attempt && attempts.state[other] !== AttemptState.ended)
      .map((other) => attempts.node[other]);
    const nodes = [...new Set([cluster.shunnedBy(job), ...others])].filter((node) => node !== NONE);
    const leavesNoNode =
      others.length > 0 && nodes.length + cluster.avoidedCount >= cluster.nodes.length;
    return leavesNoNode ? [] : nodes;
  }

  /** Whether an earlier attempt may have left outputs that this one is not meant to build on. */
  #isFreshRerun(attempt: AttemptId): boolean {
    const { jobs, attempts } = this.#ledger.view;
    const previous = attempts.previous[attempt];
    if (previous === NONE || attempts.isCopy[attempt]) return false;
    const hasCheckpoints = jobs.traits[attempts.job[attempt]] & Trait.checkpoint;
    return !hasCheckpoints || attempts.outcome[previous] === OUTCOME_CODES.completed;
  }

  #avoid(): Order {
    const { cluster } = this.#ledger.view;
    const avoided = cluster.nodes.filter((_, node) => cluster.isAvoided(node));
    return { kind: "avoid", nodes: avoided.map(({ name }) => name) };
  }

  #withFolder(path: string): string {
    const folder = dirname(path);
    if (!this.#logFolders.has(folder)) mkdirSync(folder, { recursive: true });
    this.#logFolders.add(folder);
    return path;
  }
}

import type { AttemptId, JobId, NodeId } from "../core/jobs.ts";
import { numberParameter } from "../core/parameters.ts";
import type { PolicyContext, Remedy, RemedyPolicy, View } from "../core/policies.ts";
import { isUrgent } from "./attempts.ts";
import { requeue } from "./baselines.ts";
import { together } from "./joined.ts";
import { Takeovers } from "./takeovers.ts";

/**
 * Gives each urgent job standby nodes, which meanwhile run lesser work. A node that takes urgent
 * work of its own could not give way, so it is replaced as a standby.
 */
class StandbySets implements Remedy {
  readonly needs = ["place", "suspend"] as const;
  readonly #view: View;
  readonly #size: number;
  /** By node, how many urgent attempts it runs. */
  readonly #urgentCounts: number[] = [];

  constructor(context: PolicyContext) {
    this.#view = context.view;
    this.#size = numberParameter(context, "standbys", 2, [1, Infinity]);
  }

  /** The least busy nodes. Among equals each job begins at its own, which spreads the jobs. */
  of(job: JobId): NodeId[] {
    const { cluster } = this.#view;
    const nodeCount = cluster.nodes.length;
    const usable = Array.from({ length: nodeCount }, (_, step) => (job + step) % nodeCount).filter(
      (node) => cluster.isUp(node) && !cluster.isAvoided(node) && cluster.admits(node, job),
    );
    const urgencyOf = (node: NodeId): number => this.#urgentCounts[node] ?? 0;
    const { cpus } = cluster.freeByNode;
    return usable
      .sort((one, other) => urgencyOf(one) - urgencyOf(other) || cpus[other] - cpus[one])
      .slice(0, this.#size);
  }

  occupied(attempt: AttemptId): void {
    this.#count(attempt, 1);
  }

  vacated(attempt: AttemptId): void {
    this.#count(attempt, -1);
  }

  #count(attempt: AttemptId, step: number): void {
    const view = this.#view;
    if (!isUrgent(view, view.attempts.job[attempt])) return;
    for (const { node } of view.cluster.placementOf(attempt)) {
      this.#urgentCounts[node] = (this.#urgentCounts[node] ?? 0) + step;
    }
  }
}

/** Cooperative standby: an urgent job whose node fails moves at once, and the others are requeued. */
export const standby: RemedyPolicy = (context) => {
  const sets = new StandbySets(context);
  return together([requeue(context), sets, new Takeovers(context.view, (job) => sets.of(job))]);
};

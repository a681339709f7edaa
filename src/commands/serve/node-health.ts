import { AttemptState } from "../../core/attempts.ts";
import { OUTCOME_CODES } from "../../core/outcome.ts";
import { IS_FAILURE } from "./failures.ts";
import type { Scene } from "./scene.ts";

const STATES = ["avoided", "down", "up"] as const;

export interface NodeHealth {
  name: string;
  state: (typeof STATES)[number];
  reason?: string;
  /** Counts of attempts. */
  running: number;
  completed: number;
  failed: number;
}

const MOST_NODES = 12;

/** Those that need a look first: avoided, down, then by failures. */
export function nodeHealthOf(scene: Scene): { worst: NodeHealth[]; count: number } {
  const { attempts, cluster } = scene.view;
  const nodes = cluster.nodes.map(({ name }, node): NodeHealth & { node: number } => {
    const state = cluster.isAvoided(node) ? "avoided" : cluster.isUp(node) ? "up" : "down";
    return { node, name, state, running: 0, completed: 0, failed: 0 };
  });
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    if (!attempts.hasRun[attempt]) continue;
    for (const { node } of cluster.placementOf(attempt)) {
      if (attempts.state[attempt] !== AttemptState.ended) nodes[node].running++;
      else if (attempts.outcome[attempt] === OUTCOME_CODES.completed) nodes[node].completed++;
      else if (IS_FAILURE[attempts.outcome[attempt]]) nodes[node].failed++;
    }
  }
  const rank = ({ state }: NodeHealth): number => STATES.indexOf(state);
  const worst = nodes
    .sort(
      (one, other) =>
        rank(one) - rank(other) || other.failed - one.failed || other.running - one.running,
    )
    .slice(0, MOST_NODES)
    .map(({ node, ...health }) => ({
      ...health,
      reason: health.state === "avoided" ? scene.nodeReason?.(node) : undefined,
    }));
  return { worst, count: nodes.length };
}

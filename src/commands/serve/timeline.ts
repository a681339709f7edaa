import { AttemptState } from "../../core/attempts.ts";
import { type AttemptId, NONE, type NodeId } from "../../core/jobs.ts";
import { OUTCOMES, type Outcome } from "../../core/outcome.ts";
import { type JobLink, linkTo, type Scene } from "./scene.ts";

export interface Stay {
  job: JobLink;
  from: number;
  to: number;
  outcome: Outcome;
  /** Stays that overlap on a node have different slots. */
  slot: number;
}

export interface NodeTimeline {
  from: number;
  to: number;
  lanes: { node: string; slotCount: number; stays: Stay[] }[];
  /** Of all attempts that have run, those that are drawn. */
  shownCount: number;
  ranCount: number;
}

/** More would be thinner than a pixel, and slow to draw every second. */
const MOST_STAYS = 1200;

/** The attempts that ended last or still run, no more than can be drawn. */
function latestAttempts(
  { view: { attempts } }: Scene,
  endOf: (attempt: AttemptId) => number,
  since: number,
): { latest: AttemptId[]; ranCount: number; cutAt: number } {
  const ran: AttemptId[] = [];
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    if (attempts.hasRun[attempt]) ran.push(attempt);
  }
  const ends = new Float64Array(ran.map(endOf)).sort();
  const cutAt = Math.max(since, ends.length > MOST_STAYS ? ends[ends.length - MOST_STAYS] : since);
  const latest = ran.filter((attempt) => endOf(attempt) >= cutAt).slice(-MOST_STAYS);
  return { latest, ranCount: ran.length, cutAt };
}

/** What ran where, over at most the last `seconds` in which anything did. */
export function timelineOf(scene: Scene, now: number, seconds: number): NodeTimeline | undefined {
  const { attempts, cluster } = scene.view;
  const endOf = (attempt: AttemptId): number =>
    attempts.state[attempt] === AttemptState.ended ? attempts.end[attempt] : now;
  let to = -Infinity;
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    if (attempts.hasRun[attempt]) to = Math.max(to, endOf(attempt));
  }
  const { latest, ranCount, cutAt } = latestAttempts(scene, endOf, to - seconds);
  if (latest.length === 0) return undefined;
  latest.sort((one, other) => attempts.start[one] - attempts.start[other]);
  // When more are running than can be drawn, the cut is now, and would leave no time to show.
  const from = Math.max(attempts.start[latest[0]], cutAt < to ? cutAt : to - seconds);

  const lanes = new Map<NodeId, { freeAt: number[]; stays: Stay[] }>();
  for (const attempt of latest) {
    const nodes = cluster.placementOf(attempt).map((slice) => slice.node);
    for (const node of nodes.length > 0 ? nodes : [NONE]) {
      const lane = lanes.get(node) ?? { freeAt: [], stays: [] };
      lanes.set(node, lane);
      const free = lane.freeAt.findIndex((moment) => moment <= attempts.start[attempt]);
      const slot = free < 0 ? lane.freeAt.length : free;
      lane.freeAt[slot] = endOf(attempt);
      lane.stays.push({
        job: linkTo(scene, attempts.job[attempt]),
        from: attempts.start[attempt],
        to: endOf(attempt),
        outcome: OUTCOMES[attempts.outcome[attempt]],
        slot,
      });
    }
  }
  const named = [...lanes].map(([node, { freeAt, stays }]) => ({
    node: cluster.nodes[node]?.name ?? "unknown",
    slotCount: freeAt.length,
    stays,
  }));
  const { compare } = new Intl.Collator("en", { numeric: true });
  named.sort((one, other) => compare(one.node, other.node));
  return { from, to, lanes: named, shownCount: latest.length, ranCount };
}

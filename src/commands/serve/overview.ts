import { type FailureGroup, failuresOf } from "./failures.ts";
import { type NodeHealth, nodeHealthOf } from "./node-health.ts";
import { type Risk, risksOf } from "./risks.ts";
import { type JobLink, linkTo, type Scene, type Standing } from "./scene.ts";
import { type NodeTimeline, timelineOf } from "./timeline.ts";

/** All of a dashboard but its list of jobs. Its size does not grow with the batch's. */
export interface Overview extends Standing {
  scene: string;
  now: number;
  canSteer: boolean;
  timeline?: NodeTimeline;
  risks: Risk[];
  failures: { groups: FailureGroup[]; otherCauses: number };
  nodes: { worst: NodeHealth[]; count: number };
  findings: { at: number; text: string; job?: JobLink }[];
}

const MOST_FINDINGS = 10;

export function overviewOf(scene: Scene, timelineSeconds: number = Infinity): Overview {
  const now = Math.max(scene.view.now, Date.now() / 1000);
  return {
    ...scene.standing(now),
    scene: scene.id,
    now,
    canSteer: scene.steer !== undefined,
    timeline: timelineOf(scene, now, timelineSeconds),
    risks: risksOf(scene, now),
    failures: failuresOf(scene),
    nodes: nodeHealthOf(scene),
    findings: scene.findings(MOST_FINDINGS).map(({ at, text, job }) => ({
      at,
      text,
      job: job === undefined ? undefined : linkTo(scene, job),
    })),
  };
}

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
  findings: { at: number; text: string; job?: JobLink; jobCount: number }[];
}

const FINDINGS_READ = 500;
const FINDINGS_SHOWN = 6;

/** Those that read alike are one line, so that a sweep's failures do not push out all else. */
function latestFindings(scene: Scene): Overview["findings"] {
  const lines = new Map<string, Overview["findings"][number]>();
  for (const { at, text, job, jobCount = 1 } of scene.findings(FINDINGS_READ)) {
    const link = job === undefined ? undefined : linkTo(scene, job);
    const line = lines.get(text) ?? { at, text, job: link, jobCount: 0 };
    lines.set(text, line);
    if (link && (line.jobCount === 0 || link.number !== line.job?.number))
      line.jobCount += jobCount;
  }
  return [...lines.values()].slice(0, FINDINGS_SHOWN);
}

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
    findings: latestFindings(scene),
  };
}

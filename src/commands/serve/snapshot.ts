import type { BatchChoice } from "../ledger/open.ts";
import { Follower } from "./follow.ts";
import { type JobLine, jobLine, matchingJobs } from "./job-list.ts";
import { type Overview, overviewOf } from "./overview.ts";

export interface Snapshot {
  overview: Overview;
  /** Those that did not complete come first, then those that needed a retry. */
  jobs: JobLine[];
}

const MOST_JOBS = 500;

/** What the dashboard would show now, for a page that stands still. */
export function snapshot(choice: BatchChoice = {}): Snapshot {
  const follower = new Follower(choice);
  try {
    const scene = follower.scene();
    const { attemptCount } = scene.view.jobs;
    const states = ["failed", "held", "running", "skipped", "cancelled", "waiting", "completed"];
    const jobs = states.flatMap((state) =>
      matchingJobs(scene, { state }).sort((one, other) => attemptCount[other] - attemptCount[one]),
    );
    return {
      overview: overviewOf(scene),
      jobs: jobs.slice(0, MOST_JOBS).map((job) => jobLine(scene, job)),
    };
  } finally {
    follower.close();
  }
}

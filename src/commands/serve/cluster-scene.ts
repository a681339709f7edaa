import { AttemptState } from "../../core/attempts.ts";
import type { Forecast } from "../../core/forecaster.ts";
import { type AttemptId, type JobId, NONE } from "../../core/jobs.ts";
import { OUTCOMES } from "../../core/outcome.ts";
import type { View } from "../../core/policies.ts";
import { shownState } from "../status/glance.ts";
import type { AttemptAccount } from "../status/why.ts";
import type { Finding, JobStory, Scene, Standing } from "./scene.ts";

/** Each field is read afresh for each request. */
export interface Watched {
  readonly title: string;
  readonly view: View;
  readonly forecast: Forecast;
  nameOf(job: JobId): string;
  /** Oldest first. */
  readonly findings: readonly Finding[];
}

function standingOf({ title, view }: Watched): Standing {
  const counts = {
    ...{ waiting: 0, running: 0, held: 0 },
    ...{ completed: 0, failed: 0, skipped: 0, cancelled: 0 },
  };
  for (let job = 0; job < view.jobs.count; job++) counts[shownState(view, job)]++;
  const subtitle = "Every job seen since the watch began";
  return { title, subtitle, total: view.jobs.count, counts, isPaused: false, isRunning: true };
}

function attemptOf({ attempts, cluster }: View, attempt: AttemptId, index: number): AttemptAccount {
  return {
    number: index + 1,
    releasedAt: attempts.start[attempt],
    reason: "",
    start: attempts.hasRun[attempt] ? attempts.start[attempt] : undefined,
    end: attempts.state[attempt] === AttemptState.ended ? attempts.end[attempt] : undefined,
    node: cluster.nodes[attempts.node[attempt]]?.name,
    cpus: attempts.cpus[attempt],
    memoryBytes: attempts.memoryBytes[attempt] || undefined,
    limitSeconds: attempts.limitSeconds[attempt] || undefined,
    peakMemoryBytes: attempts.peakMemoryBytes[attempt] || undefined,
    outcome: OUTCOMES[attempts.outcome[attempt]],
    logPath: "",
  };
}

function storyOf(watched: Watched, job: JobId): JobStory {
  const { view } = watched;
  const own: AttemptId[] = [];
  for (let at = view.jobs.lastAttempt[job]; at !== NONE; at = view.attempts.previous[at]) {
    own.unshift(at);
  }
  return {
    job: watched.nameOf(job),
    number: job + 1,
    state: shownState(view, job),
    command: "",
    attempts: own.map((attempt, index) => attemptOf(view, attempt, index)),
    actions: watched.findings.filter((finding) => finding.job === job),
  };
}

/** Other people's jobs, which a page may show but not steer. */
export function clusterScene(watched: Watched): Scene {
  return {
    id: "watch",
    get view(): View {
      return watched.view;
    },
    get forecast(): Forecast {
      return watched.forecast;
    },
    standing: () => standingOf(watched),
    isListed: (job) => job >= 0 && job < watched.view.jobs.count,
    nameOf: (job) => watched.nameOf(job),
    findings: (most) => watched.findings.slice(-most).reverse(),
    story: (job) => storyOf(watched, job),
  };
}

import type { Forecast } from "../../core/forecaster.ts";
import type { AttemptId, JobId } from "../../core/jobs.ts";
import type { View } from "../../core/policies.ts";
import { attemptsOf } from "../ledger/handles.ts";
import { countStates, shownState } from "../status/glance.ts";
import { type AttemptAccount, factsOfAttempt } from "../status/why.ts";
import type { Finding, JobStory, Scene, Standing } from "./scene.ts";

/** Each field is read afresh for each request. */
export interface Watched {
  /** Changes with the engine, since a new one numbers its jobs anew. */
  readonly id: string;
  readonly title: string;
  readonly view: View;
  readonly forecast: Forecast;
  nameOf(job: JobId): string;
  /** Oldest first. */
  readonly findings: readonly Finding[];
}

function standingOf({ title, view }: Watched): Standing {
  const counts = countStates(view, () => true);
  const subtitle = "The jobs in the queue and in recent accounting";
  return {
    title,
    subtitle,
    total: view.jobs.count,
    counts,
    isPaused: false,
    isRunning: true,
    isEndless: true,
  };
}

function attemptOf(view: View, attempt: AttemptId, index: number): AttemptAccount {
  const releasedAt = view.attempts.start[attempt];
  return {
    number: index + 1,
    releasedAt,
    reason: "",
    ...factsOfAttempt(view, attempt),
    logPath: "",
  };
}

function storyOf(watched: Watched, job: JobId): JobStory {
  const { view } = watched;
  return {
    job: watched.nameOf(job),
    number: job + 1,
    state: shownState(view, job),
    command: "",
    attempts: attemptsOf(view, job).map((attempt, index) => attemptOf(view, attempt, index)),
    actions: watched.findings.filter((finding) => finding.job === job),
  };
}

/** Other people's jobs, which a page may show but not steer. */
export function clusterScene(watched: Watched): Scene {
  return {
    get id(): string {
      return watched.id;
    },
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

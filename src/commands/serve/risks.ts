import { AttemptState } from "../../core/attempts.ts";
import { type JobId, JobState } from "../../core/jobs.ts";
import type { Outcome } from "../../core/outcome.ts";
import { explain } from "../../core/reason.ts";
import { formatDuration } from "../../core/units.ts";
import { type JobLink, linkTo, type Scene } from "./scene.ts";

/** Jobs of one sweep with one request, which are likely not to complete. */
export interface Risk {
  /** The first of them, which was forecast for all. */
  job: JobLink;
  jobCount: number;
  isRunning: boolean;
  chance: number;
  cause: Outcome;
  reasons: string[];
}

interface Alike {
  job: JobId;
  jobCount: number;
  isRunning: boolean;
}

const LEAST_CHANCE = 0.3;
const MOST_FORECASTS = 500;
const MOST_RISKS = 8;

/** A sweep's jobs are mostly neighbours, so most need no key of their own. */
function groupsToForecast(scene: Scene): Alike[] {
  const { jobs, attempts } = scene.view;
  const columns = [jobs.user, jobs.name, jobs.cpus, jobs.memoryBytes, jobs.limitSeconds];
  const groups = new Map<string, Alike>();
  let last: Alike | undefined;
  for (let job = 0; job < jobs.count; job++) {
    if (jobs.state[job] > JobState.held || !scene.isListed(job)) continue;
    const isRunning =
      jobs.liveCount[job] > 0 && attempts.state[jobs.lastAttempt[job]] === AttemptState.running;
    const like = last?.isRunning === isRunning ? last.job : undefined;
    if (last === undefined || like === undefined || columns.some((of) => of[job] !== of[like])) {
      const key = `${isRunning} ${columns.map((column) => column[job])}`;
      last = groups.get(key) ?? { job, jobCount: 0, isRunning };
      groups.set(key, last);
    }
    last.jobCount++;
  }
  return [...groups.values()]
    .sort((one, other) => +other.isRunning - +one.isRunning || other.jobCount - one.jobCount)
    .slice(0, MOST_FORECASTS);
}

/** An age that counts against a job is evidence too. */
function ageReasons({ forecast }: Scene, job: JobId, ageSeconds: number): string[] {
  const usualSeconds = forecast.runSeconds(job, { quantile: 0.9 });
  if (!(ageSeconds > usualSeconds)) return [];
  const [age, usual] = [ageSeconds, usualSeconds].map(formatDuration);
  return [`it has run for ${age}, and most similar jobs need under ${usual}`];
}

/** Those from which most failures are to be expected come first. */
export function risksOf(scene: Scene, now: number): Risk[] {
  const { forecast, view } = scene;
  const { lastAttempt } = view.jobs;
  const ageOf = (job: JobId): number => Math.max(0, now - view.attempts.start[lastAttempt[job]]);
  const chanceOf = ({ job, isRunning }: Alike): number =>
    isRunning
      ? forecast.failureChanceAtAge(lastAttempt[job], ageOf(job))
      : forecast.failureChance(job);
  return groupsToForecast(scene)
    .filter(({ job }) => forecast.evidence(job) > 0)
    .map((group) => ({ ...group, chance: chanceOf(group) }))
    .filter(({ chance }) => chance >= LEAST_CHANCE)
    .sort((one, other) => other.chance * other.jobCount - one.chance * one.jobCount)
    .slice(0, MOST_RISKS)
    .map(({ job, ...risk }) => ({
      ...risk,
      job: linkTo(scene, job),
      cause: forecast.cause(job),
      reasons: [
        ...ageReasons(scene, job, risk.isRunning ? ageOf(job) : 0),
        ...forecast.reasons(job).map(explain),
      ],
    }));
}

import type { Forecast } from "../../core/forecaster.ts";
import { explain } from "../../core/reason.ts";
import type { WatchFinding } from "./result.ts";
import type { Followed } from "./tracker.ts";
import { jobWords } from "./wording.ts";

/** Forecasts each new job, and reports those at risk: one finding for a user's jobs of one name. */
export class Risks {
  count: number = 0;
  expectedFailures: number = 0;
  readonly #atRisk = new WeakSet<Followed>();
  readonly #leastChance: number;
  readonly #groups = new Map<string, WatchFinding & { jobCount: number }>();

  constructor(leastChance: number) {
    this.#leastChance = leastChance;
  }

  isAtRisk(attempt: Followed): boolean {
    return this.#atRisk.has(attempt);
  }

  /** For a job that has been counted and reported before. */
  recall(attempt: Followed, forecast: Forecast): void {
    if (forecast.failureChance(attempt.job) >= this.#leastChance) this.#atRisk.add(attempt);
  }

  submitted(attempt: Followed, forecast: Forecast): void {
    const { job, seen } = attempt;
    const failureChance = forecast.failureChance(job);
    this.count++;
    this.expectedFailures += failureChance;
    if (!(failureChance >= this.#leastChance)) return;
    this.#atRisk.add(attempt);
    const { user, name } = seen.request;
    const group = this.#groups.get(`${user} ${name}`);
    if (group) {
      group.jobCount++;
      return;
    }
    const [why] = forecast.reasons(job).map(explain);
    const text =
      `Job ${jobWords(seen)} has a ${Math.round(failureChance * 100)}% chance of not completing, ` +
      `most likely as ${forecast.cause(job)}${why ? `: ${why}` : ""}.`;
    this.#groups.set(`${user} ${name}`, {
      at: seen.submit,
      kind: "at-risk",
      text,
      job: seen.id,
      jobCount: 1,
      user,
      failureChance,
    });
  }

  takeFindings(): WatchFinding[] {
    const findings = [...this.#groups.values()].map((group) =>
      group.jobCount === 1
        ? group
        : {
            ...group,
            text: `${group.text} With others of its name, that makes ${group.jobCount} at risk.`,
          },
    );
    this.#groups.clear();
    return findings;
  }
}

import { Counter, Gauge, Registry } from "prom-client";
import type { WatchFinding, WatchSummary } from "../commands/watch/index.ts";

type Series = readonly (readonly [labels: Record<string, string>, value: number])[];

/** A watch's figures for Prometheus. No label holds a user's text, so there are few series. */
export class WatchMetrics {
  readonly #registry = new Registry();
  readonly #findings = this.#counter("findings_total", "Lines of the log.", "kind");
  readonly #actions = this.#counter(
    "actions_total",
    "Actions, and what came of each.",
    "action",
    "result",
  );
  #summary: WatchSummary | undefined;

  constructor() {
    const one = (value: number): Series => [[{}, value]];
    const byOutcome =
      (measure: "attempts" | "cpuSeconds") =>
      ({ ended }: WatchSummary): Series =>
        Object.entries(ended).map(([outcome, sums]) => [{ outcome }, sums[measure]]);
    this.#follow(Gauge, "jobs", "Jobs in the queue.", ["state"], ({ waiting, running }) => [
      [{ state: "waiting" }, waiting],
      [{ state: "running" }, running],
    ]);
    this.#follow(Gauge, "jobs_at_risk", "Those that are forecast to fail.", [], (now) =>
      one(now.atRisk),
    );
    this.#follow(Gauge, "suspect_node", "1 for each suspect node.", ["node"], (now) =>
      now.suspectNodes.map((node) => [{ node }, 1]),
    );
    this.#follow(Gauge, "acting", "1 for each action that is carried out.", ["action"], (now) =>
      now.acting.map((action) => [{ action }, Number(!now.isSwitchedOff)]),
    );
    this.#follow(Gauge, "last_poll_timestamp_seconds", "When Slurm last answered.", [], (now) =>
      one(now.polledAt),
    );
    this.#follow(Counter, "failed_polls_total", "Times that Slurm did not answer.", [], (now) =>
      one(now.failedPolls),
    );
    this.#follow(Counter, "forecasts_total", "Jobs forecast.", [], (now) => one(now.forecasts));
    this.#follow(
      Counter,
      "expected_failures_total",
      "The sum of their chances of failure.",
      [],
      (now) => one(now.expectedFailures),
    );
    this.#follow(
      Counter,
      "ended_total",
      "Attempts that ended.",
      ["outcome"],
      byOutcome("attempts"),
    );
    this.#follow(
      Counter,
      "ended_cpu_seconds_total",
      "The CPU time that they held.",
      ["outcome"],
      byOutcome("cpuSeconds"),
    );
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  count({ kind, action, result }: WatchFinding): void {
    this.#findings.inc({ kind });
    if (action) this.#actions.inc({ action, result });
  }

  update(summary: WatchSummary): void {
    this.#summary = summary;
  }

  text(): Promise<string> {
    return this.#registry.metrics();
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({
      name: `forestall_${name}`,
      help,
      labelNames,
      registers: [this.#registry],
    });
  }

  /** A metric whose series are read from the latest summary. */
  #follow(
    Kind: typeof Gauge | typeof Counter,
    name: string,
    help: string,
    labelNames: string[],
    seriesOf: (summary: WatchSummary) => Series,
  ): void {
    const collect = (): void => {
      metric.reset();
      for (const [labels, value] of this.#summary ? seriesOf(this.#summary) : [])
        metric.inc(labels, value);
    };
    const metric = new Kind({
      name: `forestall_${name}`,
      help,
      labelNames,
      collect,
      registers: [this.#registry],
    });
  }
}

// ELkaradwy, Elshenawy and Harb's comparison of `tiered` with `replicate`: the share of the jobs at
// risk that is given a remedy, as in the paper, and the share that then completes in replay.
import { writeFileSync } from "node:fs";
import type { Scenario } from "../src/backend/simulated/scenario.ts";
import { syntheticWorkload } from "../src/backend/simulated/synthetic.ts";
import { loadHistory } from "../src/commands/load-history.ts";
import { loadRemedy } from "../src/commands/policies.ts";
import { lossesOf } from "../src/commands/replay/remedies/losses.ts";
import { Simulation } from "../src/commands/replay/simulate.ts";
import { type JobId, JobState } from "../src/core/jobs.ts";
import type { RemedyPolicy } from "../src/core/policies.ts";
import { createForecaster } from "../src/forecast/forecasters.ts";
import { joined } from "../src/remedy/joined.ts";
import { riskTest } from "../src/remedy/risk.ts";
import { SCHEDULES } from "../src/schedule/schedules.ts";
import { BarChart, Columns, renderPage, Section } from "../src/view/page/index.ts";
import { formatCount, table } from "../src/view/terminal.ts";
import { equalNodes, SCENARIOS } from "./faults/design.ts";
import { outPath, sharedPath } from "./measure.ts";

const ACTIONS = ["replica", "migrate", "scale", "defer"];

const google = await loadHistory([sharedPath("traces/google-2011/first-day")]);
const WORKLOADS = [
  {
    name: "Google 2011, first day",
    history: google.history,
    nodes: equalNodes(200, 1024),
    scenario: { idempotentShare: 1 } satisfies Scenario,
  },
  {
    name: "Synthetic, with every fault",
    history: syntheticWorkload("mixed", 20_000, 1),
    nodes: equalNodes(16, 64),
    scenario: { ...SCENARIOS.everything, idempotentShare: 1, urgentShare: 0.3 },
  },
];

const rows: string[][] = [];
const sections = [];
for (const { name, ...workload } of WORKLOADS) {
  const charts = [];
  for (const remedy of ["replicate", "tiered"]) {
    const atRisk = new Set<JobId>();
    const acted = new Map(ACTIONS.map((action) => [action, new Set<JobId>()]));
    const census: RemedyPolicy = (context) => {
      const riskOf = riskTest(context);
      return {
        submitted(job) {
          if (riskOf(job)) atRisk.add(job);
        },
      };
    };
    const simulation = new Simulation({
      ...workload,
      schedule: SCHEDULES.easy,
      remedy: joined([census, await loadRemedy(remedy)]),
      forecaster: createForecaster("last"),
      onDecision(decision) {
        const jobs = "job" in decision ? [decision.job] : "jobs" in decision ? decision.jobs : [];
        for (const job of jobs) acted.get(decision.reason.code)?.add(job);
      },
    }).run();
    const { jobs } = simulation.engine.view;
    const counts = [...acted].map(([action, own]) => ({
      name: action,
      value: [...own].filter((job) => atRisk.has(job)).length,
    }));
    const remedied = [...atRisk].filter((job) => [...acted.values()].some((own) => own.has(job)));
    const completed = [...atRisk].filter((job) => jobs.state[job] === JobState.completed);
    const share = ({ length }: JobId[]): string => `${((100 * length) / atRisk.size).toFixed(1)}%`;
    rows.push([
      ...[name, remedy, formatCount(atRisk.size), ...counts.map(({ value }) => formatCount(value))],
      ...[share(remedied), share(completed)],
      formatCount(lossesOf(simulation, 0, jobs.count).protectionCpuHours),
    ]);
    const totals = [
      { name: "at risk", value: atRisk.size },
      { name: "given a remedy", value: remedied.length },
      { name: "completed", value: completed.length },
    ];
    charts.push(BarChart({ title: `${remedy}: jobs`, bars: totals }));
    charts.push(BarChart({ title: `${remedy}: jobs by action`, bars: counts }));
  }
  sections.push(Section({ title: name, children: Columns({ children: charts }) }));
}
const shares = ["Given a remedy", "Completed", "Replicas' CPU h"];
console.log(table(["Workload", "Remedy", "At risk", ...ACTIONS, ...shares], rows, 2));
writeFileSync(outPath("tiered.html"), renderPage({ title: "Remedies by priority" }, sections));
console.log(`The plots are in ${outPath("tiered.html")}.`);

// `adaptive` against today's remedies, on real traces under each scenario of bench/faults/design.ts.
// Arguments: --seeds N, --model NAME, --only PATTERN (of "trace: scenario"), and --early for the
// rows on which the remedy was developed.
import { parseArgs } from "node:util";
import { type Losses, lossesOf } from "../src/commands/replay/remedies/losses.ts";
import { formatCount, table } from "../src/view/terminal.ts";
import { equalNodes, historyOf, SCENARIOS, simulationOf, TRACES } from "./faults/design.ts";

const { values } = parseArgs({
  options: {
    seeds: { type: "string", default: "10" },
    model: { type: "string", default: "last" },
    only: { type: "string", default: "" },
    early: { type: "boolean", default: false },
  },
});
const BASELINES = ["requeue+double", "retry+double"];

interface Totals extends Losses {
  waitSeconds: number;
}

const lostOf = (losses: Losses): number => losses.lostCpuHours + losses.protectionCpuHours;
const percent = (share: number): string => (share >= 0 ? `${(100 * share).toFixed(1)}%` : "");

const rows: string[][] = [];
for (const trace of TRACES) {
  const history = await historyOf(trace, values.early);
  const nodes = equalNodes(trace.nodeCount, trace.cpusPerNode);
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    if (!new RegExp(values.only).test(`${trace.name}: ${name}`)) continue;
    for (const remedy of [...BASELINES, "adaptive"]) {
      const trials: Totals[] = [];
      for (let seed = 1; seed <= Number(values.seeds); seed++) {
        const policies = { remedy, model: remedy === "adaptive" ? values.model : "last" };
        const simulation = (await simulationOf(policies, { history, nodes, scenario, seed })).run();
        const { jobs, attempts } = simulation.engine.view;
        let waitSeconds = 0;
        for (let attempt = 0; attempt < attempts.count; attempt++) {
          if (attempts.previous[attempt] >= 0) continue;
          waitSeconds += attempts.start[attempt] - jobs.submit[attempts.job[attempt]];
        }
        trials.push({ ...lossesOf(simulation, 0, jobs.count), waitSeconds });
        if (simulation.isExact) break;
      }
      const mean = (of: (totals: Totals) => number): number =>
        trials.reduce((sum, totals) => sum + of(totals), 0) / trials.length;
      const whole = (of: (totals: Totals) => number): string => formatCount(mean(of));
      rows.push([
        ...[trace.name, name, remedy],
        whole(({ cpuHours }) => cpuHours),
        whole(lostOf),
        whole((totals) => lostOf(totals) - totals.ownErrorCpuHours),
        whole(({ undoneCpuHours }) => undoneCpuHours),
        whole(({ heldGibHours }) => heldGibHours),
        whole(({ unusedGibHours }) => unusedGibHours),
        percent(mean(({ completed }) => completed) / mean(({ savable }) => savable)),
        percent(mean(({ saved }) => saved) / mean(({ troubled }) => troubled)),
        whole(({ waitSeconds, jobs }) => waitSeconds / jobs),
      ]);
    }
  }
}
const hours = ["CPU h", "Lost", "Less own errors", "Undone", "GiB h held", "Unused"];
const header = ["Trace", "Scenario", "Remedy", ...hours, "Completed", "Saved", "Wait s"];
console.log(table(header, rows, 3));

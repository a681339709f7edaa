// `npm run bench -- standby [SHARE]`: the experiment of cooperative standby, with `standby` against
// `requeue`, both under `priority`. Under both, a moved task keeps that share of its work.
import { writeFileSync } from "node:fs";
import { type Losses, lossesOf } from "../src/commands/replay/remedies/losses.ts";
import { historyOfRows } from "../src/core/history-rows.ts";
import { TIER_CODES } from "../src/core/outcome.ts";
import { Random } from "../src/core/random.ts";
import { HOUR, MINUTE } from "../src/core/units.ts";
import { Columns, LineChart, renderPage, Section } from "../src/view/page/index.ts";
import { table } from "../src/view/terminal.ts";
import { equalNodes, simulationOf } from "./faults/design.ts";
import { outPath } from "./measure.ts";

const [NODES, SEEDS] = [250, 10];
/** As in the paper, a load is a number of tasks. They arrive together, a third at each priority. */
const LOADS = { underloaded: 125, normal: 250, overloaded: 500 };
const FAILURES_AN_HOUR = [2, 3, 6];
const MEAN_HOURS = [1, 2, 4];
const TIERS = ["high", "medium", "low"] as const;
const SURVIVING_SHARE = Number(process.argv[2] ?? 1);

interface Setting {
  remedy: string;
  load: number;
  failuresAnHour: number;
  meanHours: number;
}

async function trial(setting: Setting, seed: number): Promise<Losses & { hours: number }> {
  const { remedy, load, failuresAnHour, meanHours } = setting;
  const random = new Random(seed);
  const rows = Array.from({ length: load }, (_, task) => {
    const seconds = Math.ceil(meanHours * HOUR * (0.5 + random.next()));
    return {
      ...{ job: `${task}`, submit: 0, outcome: "completed" as const },
      ...{ elapsedSeconds: seconds, limitSeconds: seconds, tier: TIER_CODES[TIERS[task % 3]] },
    };
  });
  const crashEverySeconds = failuresAnHour > 0 ? (NODES * HOUR) / failuresAnHour : undefined;
  const scenario = { crashEverySeconds, survivingShare: SURVIVING_SHARE };
  const given = { history: historyOfRows(rows), nodes: equalNodes(NODES, 1), scenario, seed };
  const simulation = (await simulationOf({ schedule: "priority", remedy }, given)).run();
  return { ...lossesOf(simulation, 0, load), hours: simulation.engine.view.now / HOUR };
}

/** Mean minutes of delay by priority, and tasks an hour. */
async function means(setting: Setting): Promise<{ delays: number[]; throughput: number }> {
  const trials: Awaited<ReturnType<typeof trial>>[] = [];
  for (let seed = 1; seed <= SEEDS; seed++) trials.push(await trial(setting, seed));
  const mean = (of: (one: (typeof trials)[number]) => number): number =>
    trials.reduce((sum, one) => sum + of(one), 0) / SEEDS;
  return {
    delays: TIERS.map((tier) => mean((one) => (one.delaySecondsByTier[tier] ?? 0) / MINUTE)),
    throughput: mean((one) => one.completed / one.hours),
  };
}

const rows: string[][] = [];
const sections = [];
for (const [loadName, load] of Object.entries(LOADS)) {
  const charts = [];
  const over = (
    remedy: string,
    failuresAnHour: number,
  ): Promise<Awaited<ReturnType<typeof means>>[]> =>
    Promise.all(MEAN_HOURS.map((meanHours) => means({ remedy, load, failuresAnHour, meanHours })));
  const calm = await over("requeue", 0);
  for (const rate of FAILURES_AN_HOUR) {
    const results = { standby: await over("standby", rate), requeue: await over("requeue", rate) };
    const average = (of: (at: number) => number): string =>
      (MEAN_HOURS.reduce((sum, _, at) => sum + of(at), 0) / MEAN_HOURS.length).toFixed(2);
    for (const [remedy, byDuration] of Object.entries(results)) {
      const added = TIERS.map((_, tier) =>
        average((at) => byDuration[at].delays[tier] - calm[at].delays[tier]),
      );
      rows.push([
        loadName,
        `${rate}`,
        remedy,
        ...added,
        average((at) => byDuration[at].throughput),
      ]);
    }
    const lines = Object.entries(results).flatMap(([remedy, byDuration]) =>
      TIERS.map((name, tier) => ({
        name: `${name}, ${remedy}`,
        style: remedy === "standby" ? ("solid" as const) : ("dashed" as const),
        points: MEAN_HOURS.map((hours, at) => [hours, byDuration[at].delays[tier]] as const),
      })),
    );
    const axes = { x: { label: "Mean duration, hours" }, y: { label: "Mean delay, minutes" } };
    charts.push(LineChart({ title: `${rate} failures an hour`, ...axes, lines }));
  }
  sections.push(Section({ title: loadName, children: Columns({ children: charts }) }));
}
console.log("Minutes of delay that failures add, as a mean over the durations:");
console.log(table(["Load", "Failures an hour", "Remedy", ...TIERS, "Tasks an hour"], rows, 3));
writeFileSync(outPath("standby.html"), renderPage({ title: "Cooperative standby" }, sections));
console.log(`The plots are in ${outPath("standby.html")}.`);

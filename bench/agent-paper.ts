// Tables 4 and 5 of Sheibanirad and Ashtiani (2024), on DeepRM's workload and on Google 2019's.
// Arguments: the CPU minutes for each learner (1), and `deeprm` or `google` (both by default).
import {
  deepRmWorkload,
  type History,
  loadHistory,
  scaledWorkload,
  train,
} from "../dist/commands/index.js";
import { loadSchedule } from "../dist/commands/policies.js";
import { simulationOf } from "../dist/commands/train/simulation.js";
import { DAY, GIB } from "../dist/core/units.js";
import { sum } from "../dist/learn/estimator.js";
import { table } from "../dist/view/terminal.js";
import { outPath, sharedPath } from "./measure.ts";

const [cpuMinutes = "1", only] = process.argv.slice(2);
const POOL = { name: "pool", cpus: 10, memoryBytes: 10 * GIB, gpus: 0 };
const UNSEEN = { episodes: 200, seed: 1000 };
const LEARNERS = {
  reinforce: "REINFORCE (DeepRM)",
  a2c: "A2C (DeepScheduler)",
  sac: "Soft actor-critic",
};

/** The paper's four measures. Each is taken over an episode, and then averaged over episodes. */
async function measure(history: History, schedule: string, agent?: string): Promise<string[]> {
  const policy = await loadSchedule(schedule, { agent });
  const { jobs, attempts } = simulationOf(history, [POOL], policy).run().engine.view;
  const episodes: number[][] = [];
  for (let attempt = 0; attempt < attempts.count; attempt++) {
    const day = Math.floor(jobs.submit[attempts.job[attempt]] / DAY);
    episodes[day] ??= [];
    episodes[day].push(attempt);
  }
  const submit = (attempt: number): number => jobs.submit[attempts.job[attempt]];
  const run = (attempt: number): number => attempts.end[attempt] - attempts.start[attempt];
  const measures = episodes.filter(Boolean).map((episode) => {
    const span =
      Math.max(...episode.map((one) => attempts.end[one])) - Math.min(...episode.map(submit));
    const used = (resource: "cpus" | "memoryBytes"): number =>
      sum(episode.map((one) => attempts[resource][one] * run(one))) / (POOL[resource] * span);
    const slowdowns = episode.map((one) => (attempts.end[one] - submit(one)) / run(one));
    const mean = sum(slowdowns) / slowdowns.length;
    return [
      used("cpus"),
      used("memoryBytes"),
      (Math.max(...slowdowns) - Math.min(...slowdowns)) / mean,
      mean,
    ];
  });
  return measures[0].map((_, column) =>
    (sum(measures.map((row) => row[column])) / measures.length).toFixed(2),
  );
}

async function tables(title: string, seen: History, unseen: History): Promise<void> {
  const lines: string[][] = [];
  for (const schedule of ["random", "tetris", "sjf"]) {
    lines.push([schedule, "", "", ...(await measure(unseen, schedule))]);
  }
  for (const preset of ["paper", "default"]) {
    for (const [learner, name] of Object.entries(LEARNERS)) {
      const out = outPath("agent-paper.json");
      const budget = { cpuMinutes: Number(cpuMinutes), resume: false };
      const { steps } = await train({ history: seen, out, learner, preset, ...budget });
      lines.push([name, preset, String(steps), ...(await measure(unseen, "agent", out))]);
    }
  }
  console.log(`\n${title}: 200 unseen episodes, after ${cpuMinutes} CPU minutes for each learner`);
  console.log(
    table(
      ["Scheduler", "Preset", "Steps", "CPU use", "Memory use", "Balance", "Slowdown"],
      lines,
      2,
    ),
  );
}

if (only !== "google") await tables("DeepRM's workload", deepRmWorkload(), deepRmWorkload(UNSEEN));
if (only !== "deeprm") {
  const { history } = await loadHistory([sharedPath("traces/google-2019/kaggle-sample.parquet")]);
  await tables(
    "Google 2019 (Google, CC BY 4.0)",
    scaledWorkload(history),
    scaledWorkload(history, UNSEEN),
  );
}

// The experiment of Natarajan's paper on dynamic cloud backfilling, and its schedules on real logs.
// The paper gives no job sizes, so those here are ours, and only orderings and ratios compare.
import { type History, replay } from "../dist/commands/index.js";
import { simulationOf } from "../dist/commands/train/simulation.js";
import { type HistoryRow, historyOfRows } from "../dist/core/history-rows.js";
import { TIER_CODES } from "../dist/core/outcome.js";
import { Random } from "../dist/core/random.js";
import { HOUR, MINUTE } from "../dist/core/units.js";
import { sum } from "../dist/learn/estimator.js";
import { SCHEDULES } from "../dist/schedule/schedules.js";
import { table } from "../dist/view/terminal.js";
import { sharedPath } from "./measure.ts";

const RIVALS = ["easy", "afcfs", "ljfs", "dcba"];
const REPLICATIONS = 40;
/** Student's t for 95% and one less than that many degrees of freedom. */
const T_95 = 2.023;
const TASKS = 512;
const SITE_CPUS = 4;
const SITES = ["a", "b", "c", "d"].map((name) => ({
  ...{ name, partitions: [name] },
  ...{ cpus: SITE_CPUS, memoryBytes: Infinity, gpus: 0 },
}));
/** The paper's unit of time: the mean service time, and here also the longest thread. */
const UNIT_SECONDS = HOUR;
const GANG_RATE = 0.5;
/** A gang's mean work at q = 1, in units. */
const GANG_WORK = 4;
const SPANNING_OVERHEAD = 0.1;
/** Each q, with the arrival rates of local tasks that the paper's Tables 2 and 3 give for it. */
const LOADS: [q: number, rates: number[]][] = [
  [0.5, [6.3, 7, 9.4]],
  [1, [7.4, 8.2, 10.5]],
  [1.5, [9.6, 10.4, 12.8]],
];

/** A gang is a task cut into threads. A local task keeps to its site, and outranks gangs. */
function drawTask(random: Random, isGang: boolean, q: number): Partial<HistoryRow> {
  const work = random.exponential(isGang ? q * GANG_WORK : 1);
  const cpus = isGang ? Math.min(Math.ceil(work), SITES.length * SITE_CPUS) : 1;
  const spans = cpus > SITE_CPUS;
  const seconds = Math.ceil((work / cpus) * (spans ? 1 + SPANNING_OVERHEAD : 1) * UNIT_SECONDS);
  const place = isGang
    ? { nodeCount: spans ? 0 : 1, tier: TIER_CODES.medium }
    : { queue: SITES[random.below(SITES.length)].name, tier: TIER_CODES.high };
  return { ...place, cpus, elapsedSeconds: seconds, limitSeconds: seconds };
}

function workload(q: number, localRate: number, seed: number): History {
  const random = new Random(seed);
  const rate = localRate + GANG_RATE;
  let submit = 0;
  const rows = Array.from({ length: TASKS }, (_, job): HistoryRow => {
    submit += random.exponential(UNIT_SECONDS / rate);
    const task = drawTask(random, random.chance(GANG_RATE / rate), q);
    return { ...task, job: String(job), submit, outcome: "completed" };
  });
  return historyOfRows(rows);
}

/** The paper's measures, in minutes. The lease is the time for which the processors are held. */
function measure(history: History, schedule: string) {
  const { jobs, attempts } = simulationOf(history, SITES, SCHEDULES[schedule]).run().engine.view;
  const tasks = Array.from(attempts.job.subarray(0, attempts.count), (job, attempt) => ({
    ...{ cpus: jobs.cpus[job], isGang: jobs.tier[job] === TIER_CODES.medium },
    wait: (attempts.start[attempt] - jobs.submit[job]) / MINUTE,
    response: (attempts.end[attempt] - jobs.submit[job]) / MINUTE,
    end: attempts.end[attempt] / MINUTE,
  }));
  const mean = (figureOf: (task: Task) => number, weightOf = (_: Task): number => 1): number =>
    sum(tasks.map((task) => weightOf(task) * figureOf(task))) / sum(tasks.map(weightOf));
  type Task = (typeof tasks)[number];
  return {
    Response: mean((task) => task.response),
    "By size": mean(
      (task) => task.response,
      (task) => task.cpus,
    ),
    Wait: mean((task) => task.wait),
    "Gangs' wait": mean(
      (task) => task.wait,
      (task) => Number(task.isGang),
    ),
    "Longest wait": Math.max(...tasks.map((task) => task.wait)),
    lease: Math.max(...tasks.map((task) => task.end)),
  };
}

/** A mean, and half the width of its 95% confidence interval. */
function interval(values: number[]): string {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1);
  return `${mean.toFixed(1)} ±${(T_95 * Math.sqrt(variance / values.length)).toFixed(1)}`;
}

const MEASURES = ["Response", "By size", "Wait", "Gangs' wait", "Longest wait"] as const;

/** The last two columns compare with `easy` on the very same tasks. Above zero is better. */
function linesAt(q: number, rate: number): string[][] {
  const histories = Array.from({ length: REPLICATIONS }, (_, seed) => workload(q, rate, seed + 1));
  const results = RIVALS.map((schedule) => histories.map((history) => measure(history, schedule)));
  const [easy] = results;
  return results.map((runs, index) => [
    ...[String(q), String(rate), RIVALS[index]],
    ...MEASURES.map((name) => interval(runs.map((run) => run[name]))),
    interval(runs.map((run, seed) => easy[seed].Wait - run.Wait)),
    interval(
      runs.map(
        (run, seed) =>
          100 * (2 - run.lease / easy[seed].lease - run.Response / easy[seed].Response),
      ),
    ),
  ]);
}

// Table 4 has the first three rates and names no q.
const points = [...LOADS, [1, LOADS[0][1]] as const].flatMap(([q, rates]) =>
  rates.flatMap((rate) => linesAt(q, rate)),
);
console.log(
  `Minutes, over ${REPLICATIONS} replications of ${TASKS} tasks on 4 sites of 4 processors`,
);
console.log(
  table(["q", "Rate", "Schedule", ...MEASURES, "Wait saved", "Cost efficiency, %"], points, 3),
);

const lines: string[][] = [];
for (const log of ["KTH-SP2", "CTC-SP2", "CEA-Curie"]) {
  const history = [sharedPath(`schedules/${log}.swf.gz`)];
  for (const policy of (await replay({ history, schedules: RIVALS })).policies) {
    const hours = [
      policy.meanWaitSeconds,
      policy.weightedWaitSeconds,
      policy.longestWaitSeconds,
    ].map((seconds) => seconds / HOUR);
    lines.push([
      log,
      policy.schedule,
      ...[...hours, policy.meanBoundedSlowdown].map((value) => value.toFixed(2)),
    ]);
  }
}
console.log("\nHours, on logs of the Parallel Workloads Archive");
console.log(
  table(["Log", "Schedule", "Wait", "By size", "Longest wait", "Bounded slowdown"], lines, 2),
);

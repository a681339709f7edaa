// Jobs replayed per CPU second, and how each schedule's cost grows with the queue and the cluster.
// Arguments: `logs` or `scale` (both by default), and for `scale` the schedules to time.
// The variable REPEATS says how often each log is timed (3).
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { type History, replay } from "../dist/commands/index.js";
import { historyOfRows } from "../dist/core/history-rows.js";
import { Random } from "../dist/core/random.js";
import { DAY, GIB, HOUR } from "../dist/core/units.js";
import { SCHEDULES } from "../dist/schedule/schedules.js";
import { formatCount, table } from "../dist/view/terminal.js";
import { median, outPath, sharedPath, timeCommand, timeForestall } from "./measure.ts";

const [part, schedules = Object.keys(SCHEDULES).join()] = process.argv.slice(2);
const REPEATS = Number(process.env.REPEATS ?? 3);
const BARE_LOOP = fileURLToPath(new URL("schedule/bare-easy.mjs", import.meta.url));
const JOBS = 100_000;
const NODE_CPUS = 16;

/** A log ten times over in one file. Each copy begins when the one before has long ended. */
function joined(log: string): string {
  const text = gunzipSync(readFileSync(sharedPath(`schedules/${log}.swf.gz`))).toString();
  const lines = text.trim().split("\n");
  const jobs = lines
    .filter((line) => !line.startsWith(";"))
    .map((line) => line.trim().split(/\s+/));
  const shift = Number(jobs[jobs.length - 1][1]) + 30 * DAY;
  const copies = Array.from({ length: 10 }, (_, copy) =>
    jobs
      .map(([, submit, ...rest], job) =>
        [copy * jobs.length + job + 1, Number(submit) + copy * shift, ...rest].join(" "),
      )
      .join("\n"),
  );
  const path = outPath(`${log}-joined.swf`);
  writeFileSync(path, [...lines.filter((line) => line.startsWith(";")), ...copies, ""].join("\n"));
  return path;
}

function logs(): void {
  const single = (log: string): string => sharedPath(`schedules/${log}.swf.gz`);
  const [ctc, curie] = ["CTC-SP2", "CEA-Curie"].map(joined);
  const cases = [
    ["easy", "CTC ten times", ctc],
    ["easy", "Curie ten times", curie],
    ["conservative", "CTC", single("CTC-SP2")],
    ["forecast", "CTC", single("CTC-SP2")],
    ["forecast", "Curie", single("CEA-Curie")],
  ];
  const lines = cases.map(([schedule, name, path]) => {
    const args = ["replay", path, "--schedule", schedule, "--json"];
    const timings = Array.from({ length: REPEATS }, () => timeForestall(args));
    const { jobs, meanWaitSeconds } = JSON.parse(timings[0].stdout).policies[0];
    const rate = jobs / median(timings.map(({ cpuSeconds }) => cpuSeconds));
    const bare = schedule === "easy" ? timeCommand([process.execPath, BARE_LOOP, path]) : undefined;
    if (bare && Math.abs(Number(bare.stdout) / meanWaitSeconds - 1) > 1e-9) {
      throw new Error(`On ${name}, the bare loop's mean wait is not ${meanWaitSeconds}.`);
    }
    const ours = [jobs, rate, timings[0].peakBytes / 2 ** 20].map(formatCount);
    const line = [schedule, name, ...ours, bare ? formatCount(jobs / bare.cpuSeconds) : ""];
    console.error(line.join(" "));
    return line;
  });
  console.log(`The whole process, as the median of ${REPEATS} runs`);
  console.log(
    table(["Schedule", "Log", "Jobs", "Jobs a CPU second", "Peak MiB", "A bare loop"], lines, 2),
  );
}

/** The same jobs each time, arriving so as to fill this share of the nodes. */
function workload(nodes: number, load: number): History {
  const [random, clock] = [new Random(1), new Random(2)];
  const jobs = Array.from({ length: JOBS }, (_, job) => {
    const cpus = 2 ** random.below(6);
    const elapsedSeconds = Math.ceil(random.exponential(HOUR));
    const limitSeconds = HOUR * Math.ceil((elapsedSeconds * random.between(1, 3)) / HOUR);
    const user = `user${random.below(50)}`;
    return { job: String(job), user, cpus, memoryBytes: cpus * GIB, elapsedSeconds, limitSeconds };
  });
  const work = jobs.reduce((sum, job) => sum + job.cpus * job.elapsedSeconds, 0);
  const gapSeconds = work / JOBS / (nodes * NODE_CPUS * load);
  let submit = 0;
  return historyOfRows(
    jobs.map((job) => {
      submit += clock.exponential(gapSeconds);
      return { ...job, submit, outcome: "completed" };
    }),
  );
}

async function scale(): Promise<void> {
  // The first is the measure for the others. In the second, all jobs wait from the start.
  const cases = [
    [100, 0.95],
    [100, Infinity],
    [10_000, 2],
  ].map(([nodes, load]) => {
    const cluster = outPath(`cluster-${nodes}.yaml`);
    writeFileSync(
      cluster,
      `nodes: [{ name: n, count: ${nodes}, cpus: ${NODE_CPUS}, memory: 64G }]`,
    );
    return { cluster, history: workload(nodes, load) };
  });
  const lines: string[][] = [];
  for (const schedule of schedules.split(",")) {
    const micros: number[] = [];
    // The first run is made twice, so that it does not pay for compiling the code.
    for (const options of [cases[0], ...cases]) {
      const began = process.cpuUsage();
      await replay({ ...options, schedules: [schedule] });
      const { user, system } = process.cpuUsage(began);
      micros.push((user + system) / JOBS);
    }
    const [, usual, ...others] = micros;
    lines.push([
      schedule,
      ...[usual, ...others.map((cost) => cost / usual)].map((value) => value.toFixed(1)),
    ]);
    console.error(lines.at(-1)?.join(" "));
  }
  console.log(
    table(
      ["Schedule", "µs a job, 100 nodes", "× with 100,000 waiting", "× on 10,000 nodes"],
      lines,
    ),
  );
}

if (part !== "scale") logs();
if (part !== "logs") await scale();

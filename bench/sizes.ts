// Times report, predict, evaluate, train, the wait of `run --history` and the library's entries, at
// a small size, a usual one and ten times that. Each cell is one process: its CPU seconds and peak
// memory. Of a library call only the call is timed, but its memory includes its input and tsx.
// Arguments: words that pick rows, such as `predict`; and `--usual` to leave out the largest size.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { formatSize } from "../dist/core/units.js";
import { formatCount } from "../dist/view/terminal.js";
import { outPath, sharedPath, type Timing, timeCommand, timeForestall } from "./measure.ts";
import { sacctDump } from "./report/sacct-dump.ts";
import { COMMAND_CALLS, ESTIMATOR_CALLS, HISTORY_CALLS, TRAINING_STEPS } from "./sizes/calls.ts";
import { crowdTable, sweepFile, wideFile } from "./sizes/inputs.ts";

const LIBRARY = fileURLToPath(new URL("sizes/library.ts", import.meta.url));
const STATE = outPath("sizes-state");
const HISTORY_SIZES = [1000, 100_000, 1_000_000];
const SCORED_SIZES = [1000, 30_000, 300_000];
const BATCH_SIZES = [10, 10_000, 100_000];
const DATASET_SIZES = [1000, 20_000, 200_000];
const XDMOD_COLUMNS =
  "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End," +
  "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName";
/** Nothing was made faster with these in view. */
const TRACES: Readonly<Record<string, string[]>> = {
  XDMoD: [sharedPath("traces/slurm/xdmod-no-header.txt.gz"), `--columns=${XDMOD_COLUMNS}`],
  "Sandia Ross": [
    sharedPath("traces/swf/Sandia-Ross-2001-1.1-cln.swf.gz"),
    "--outcomes=0=completed,*=failed",
  ],
};

const words = process.argv.slice(2).filter((word) => !word.startsWith("--"));
const isPicked = (name: string): boolean =>
  words.length === 0 || words.some((word) => name.includes(word));

const printRow = (name: string, cells: readonly string[]): void =>
  console.log(name.padEnd(36) + cells.map((cell) => cell.padStart(18)).join(""));

function printTable<Size extends number | string>(
  title: string,
  allSizes: readonly Size[],
  rows: Readonly<Record<string, (size: Size) => Timing>>,
): void {
  const sizes = process.argv.includes("--usual") ? allSizes.slice(0, 2) : allSizes;
  const picked = Object.entries(rows).filter(([name]) => isPicked(name));
  if (picked.length === 0) return;
  console.log();
  printRow(
    title,
    sizes.map((size) => (typeof size === "number" ? formatCount(size) : size)),
  );
  for (const [name, time] of picked) {
    const cell = ({ cpuSeconds, peakBytes }: Timing): string =>
      `${cpuSeconds.toFixed(2)} s ${formatSize(peakBytes).padStart(5)}`;
    printRow(
      name,
      sizes.map((size) => cell(time(size))),
    );
  }
}

function command(...args: string[]): Timing {
  rmSync(STATE, { recursive: true, force: true });
  return timeForestall(args);
}

const predict = (jobs: string, ...history: string[]): Timing =>
  command("predict", jobs, "--state", STATE, "--history", ...history);
/** Its one job is empty, so nearly all of this is the wait before the first start. */
const run = (...history: string[]): Timing =>
  command("run", sweepFile(1), "--state", STATE, "--history", ...history);
const train = (...history: string[]): Timing =>
  command(
    "train",
    ...history,
    `--steps=${TRAINING_STEPS}`,
    "--fresh",
    "--out",
    outPath("sizes-agent.json"),
  );

function libraryRows(names: readonly string[]): Record<string, (size: number) => Timing> {
  const time = (name: string, size: number): Timing => {
    const whole = timeCommand([process.execPath, "--import=tsx", LIBRARY, name, String(size)]);
    return { ...whole, ...JSON.parse(whole.stdout) };
  };
  return Object.fromEntries(names.map((name) => [name, (size: number) => time(name, size)]));
}

printTable("Jobs in the history", HISTORY_SIZES, {
  report: (jobs) => command("report", sacctDump(jobs)),
  "report, no two alike": (jobs) => command("report", crowdTable(jobs)),
  "predict 10 jobs": (jobs) => predict(sweepFile(10), sacctDump(jobs)),
  "predict 10 jobs, no two alike": (jobs) => predict(sweepFile(10), crowdTable(jobs)),
  "run --history": (jobs) => run(sacctDump(jobs)),
  "run --history, no two alike": (jobs) => run(crowdTable(jobs)),
  train: (jobs) => train(sacctDump(jobs)),
  ...libraryRows(Object.keys(HISTORY_CALLS)),
});
printTable("Jobs in the history", SCORED_SIZES, {
  evaluate: (jobs) => command("evaluate", sacctDump(jobs)),
  "evaluate, no two alike": (jobs) => command("evaluate", crowdTable(jobs)),
});
printTable("Jobs in the history", [1000, 10_000, 100_000], libraryRows(Object.keys(COMMAND_CALLS)));
printTable("Jobs in the batch", BATCH_SIZES, {
  "predict a sweep": (jobs) => predict(sweepFile(jobs), sacctDump(1000)),
  "predict a wide file": (jobs) => predict(wideFile(jobs), sacctDump(1000)),
});
printTable("Rows of 20 columns", DATASET_SIZES, libraryRows(Object.keys(ESTIMATOR_CALLS)));
printTable("Real traces", Object.keys(TRACES), {
  "report a trace": (name) => command("report", ...TRACES[name]),
  "predict from a trace": (name) => predict(sweepFile(10), ...TRACES[name]),
  "evaluate a trace": (name) => command("evaluate", ...TRACES[name]),
  "train on a trace": (name) => train(...TRACES[name]),
});

// How soon the command answers, and how soon a batch starts, as batches grow.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, median, outPath, timeCommand, timeForestall } from "./measure.ts";

const cwd = outPath("start-up");
const COMMAND = "touch started; sleep 60";
const FORMS: Record<string, (count: number) => string> = {
  "jobs.yaml": (count) => `jobs: [{ name: sweep, run: "${COMMAND}", each: { n: 1..${count} } }]\n`,
  "jobs.txt": (count) =>
    Array.from({ length: count }, (_, job) => `${COMMAND} # ${job}\n`).join(""),
};

const medianMs = (time: () => { wallSeconds: number }): number =>
  Math.round(1000 * median(Array.from({ length: 15 }, () => time().wallSeconds)));

const seconds = (value: number): number => Number(value.toFixed(2));

/** Starts a run, waits for its first job, and gives what ends it. */
async function startRun(file: string): Promise<{ seconds: number; end(): Promise<unknown> }> {
  rmSync(join(cwd, "started"), { force: true });
  const began = performance.now();
  const child = spawn(process.execPath, [MAIN, "run", file, "--cpus", "2"], {
    cwd,
    stdio: "ignore",
  });
  const closed = once(child, "close");
  while (!existsSync(join(cwd, "started"))) {
    if (child.exitCode !== null)
      throw new Error(`The run of ${file} ended before any job started.`);
    await sleep(10);
  }
  return {
    seconds: seconds((performance.now() - began) / 1000),
    end() {
      child.kill("SIGINT");
      return closed;
    },
  };
}

async function timeBatch(file: string, jobs: number): Promise<Record<string, number | string>> {
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd);
  writeFileSync(join(cwd, file), FORMS[file](jobs));
  const row: Record<string, number | string> = { file, jobs };
  const run = await startRun(file);
  row["first start"] = run.seconds;
  for (const args of [["status"], ["why", "2"], ["logs", "1"], ["pause"], ["cancel", "3"]]) {
    const { wallSeconds, peakBytes } = timeForestall(args, { cwd });
    row[args[0]] = seconds(wallSeconds);
    if (args[0] === "status") row["status MB"] = Math.round(peakBytes / 2 ** 20);
  }
  const many = Array.from({ length: Math.min(jobs / 2, 5000) }, (_, job) => String(jobs - job));
  row["cancel many"] = seconds(timeForestall(["cancel", ...many], { cwd }).wallSeconds);
  row.retry = seconds(timeForestall(["retry", "--cancelled"], { cwd }).wallSeconds);
  row.add = seconds(timeForestall(["add", "-"], { cwd, input: "true\n" }).wallSeconds);
  await run.end();
  const resumed = await startRun(file);
  await resumed.end();
  return { ...row, resume: resumed.seconds };
}

console.table({
  "node alone, ms": medianMs(() => timeCommand([process.execPath, "-e", "0"])),
  "--help, ms": medianMs(() => timeForestall(["--help"])),
  "run --help, ms": medianMs(() => timeForestall(["run", "--help"])),
});
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1e4, 1e5, 1e6];
const rows = [];
for (const jobs of sizes) for (const file in FORMS) rows.push(await timeBatch(file, jobs));
console.table(rows);

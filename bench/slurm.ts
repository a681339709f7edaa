// A sweep through Forestall against the same script as a plain array, on a real cluster.
// It needs root. `npm run bench -- slurm [time|calls] [JOBS] [SECONDS_A_JOB] [ROUNDS]`
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "../test/clusters/slurm.ts";
import { median } from "./measure.ts";

const [part, ...numbers] = process.argv.slice(2);
const [jobCount = 500, jobSeconds = 0, rounds = 3] = numbers.map(Number);
const PROGRAMS = ["sbatch", "squeue", "sacct", "scontrol", "scancel", "sinfo", "sacctmgr"];
const COUNTED_SECONDS = 60;

const script = (count: number, seconds: number): string =>
  `#!/bin/bash\n#SBATCH --array=1-${count} --mem=50M\nsleep ${seconds}\ndate +%s.%N >>ends\n`;

const cluster = await startCluster();

/** Until its last task ends, since `sbatch --wait` looks ever more seldom. */
async function plainSeconds(): Promise<number> {
  const cwd = cluster.workFolder({ "job.sbatch": script(jobCount, jobSeconds), ends: "" });
  const ends = (): string[] => readFileSync(join(cwd, "ends"), "utf8").split("\n").filter(Boolean);
  await cluster.output(["chmod", "a+w", "ends"], { cwd, user: "root" });
  const began = Date.now() / 1000;
  await cluster.output(["sbatch", "job.sbatch"], { cwd });
  while (ends().length < jobCount) await sleep(500);
  return Math.max(...ends().map(Number)) - began;
}

/** The whole command, from its start to its exit. */
async function forestallSeconds(): Promise<number> {
  const cwd = cluster.workFolder({ "job.sbatch": script(jobCount, jobSeconds) });
  const began = performance.now();
  await cluster.output(["forestall", "run", "job.sbatch"], { cwd });
  return (performance.now() - began) / 1000;
}

/** The calls of the first minute, when Forestall asks most often, with the cluster kept busy. */
async function callsInFirstMinute(count: number): Promise<Record<string, number>> {
  const cwd = cluster.workFolder({ "job.sbatch": script(count, 5) });
  mkdirSync(join(cwd, "bin"));
  for (const program of PROGRAMS) {
    const text = `#!/bin/sh\necho ${program} >>${cwd}/calls\nexec /usr/bin/${program} "$@"\n`;
    writeFileSync(join(cwd, "bin", program), text, { mode: 0o755 });
  }
  const env = { PATH: `${cwd}/bin:${cluster.env.PATH}` };
  const { child, ended } = cluster.start(["forestall", "run", "job.sbatch"], { cwd, env });
  await sleep(COUNTED_SECONDS * 1000);
  const calls = readFileSync(join(cwd, "calls"), "utf8").trim().split("\n");
  child.kill("SIGINT");
  await ended;
  const counts = PROGRAMS.map((name) => [name, calls.filter((call) => call === name).length]);
  return { jobs: count, calls: calls.length, ...Object.fromEntries(counts) };
}

async function compareTimes(): Promise<void> {
  const times: { plain: number; forestall: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    times.push({ plain: await plainSeconds(), forestall: await forestallSeconds() });
    console.log(times[round]);
  }
  const ratio = median(times.map(({ plain, forestall }) => forestall / plain));
  console.log(`${jobCount} jobs of ${jobSeconds} s take ${ratio.toFixed(2)} times a plain array.`);
}

async function countCalls(): Promise<void> {
  const counts: Record<string, number>[] = [];
  for (const count of [100, 1000, 10_000]) counts.push(await callsInFirstMinute(count));
  console.table(counts);
}

try {
  if (part !== "calls") await compareTimes();
  if (part !== "time") await countCalls();
} finally {
  await cluster.stop();
}

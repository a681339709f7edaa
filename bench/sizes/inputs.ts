// Seeded, made-up inputs. Each is written once, and then found in bench/out.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { Random } from "../../dist/core/random.js";
import { outPath } from "../measure.ts";

const lines = (count: number, lineOf: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${lineOf(index)}\n`).join("");

function written(name: string, textOf: () => string): string {
  const path = outPath(name);
  if (existsSync(path)) return path;
  writeFileSync(`${path}.part`, textOf());
  renameSync(`${path}.part`, path);
  return path;
}

/** A table in which no two jobs are alike: each has its own name, and every ten a user. */
export function crowdTable(jobCount: number): string {
  const random = new Random(1);
  const row = (job: number): string => {
    const submit = 1_700_000_000 + 30 * job;
    const start = submit + random.below(3600);
    const end = start + Math.ceil(Math.exp(random.between(2, 10)));
    const who = `user${random.below(jobCount / 10)},run-${job},n${random.below(2000)}`;
    const asked = `${1 + random.below(64)},${2 ** 20 * (1 + random.below(64_000))},86400`;
    const outcome = random.chance(0.2) ? "failed" : "completed";
    return `${job},${who},${submit},${start},${end},${asked},${outcome}`;
  };
  const header = "job,user,name,nodes,submit,start,end,cpus,memory_bytes,limit_seconds,outcome\n";
  return written(`crowd-${jobCount}.csv`, () => header + lines(jobCount, row));
}

/** One sweep, under a name that the `sacct` dump has. */
export function sweepFile(jobCount: number): string {
  const sweep = `{ name: task1, run: "true", memory: 100M, each: { n: 1..${jobCount} } }`;
  return written(`sweep-${jobCount}.yaml`, () => `jobs: [${sweep}]\n`);
}

/** Jobs that are written out one by one, each with a name and a request of its own. */
export function wideFile(jobCount: number): string {
  const entry = (job: number): string =>
    `  - { name: task${job}, run: "./task ${job}", memory: ${1 + (job % 64)}G, time: 1h }`;
  return written(`wide-${jobCount}.yaml`, () => `jobs:\n${lines(jobCount, entry)}`);
}

/** A Nextflow trace of tasks that share a name, of which many fail and some are retried. */
export function nextflowTrace(taskCount: number): string {
  const random = new Random(1);
  const row = (task: number): string => {
    const ending = random.chance(0.3) ? "FAILED\t1" : "COMPLETED\t0";
    const attempt = random.chance(0.9) ? 1 : 2 + random.below(2);
    return `${task}\talign\t${ending}\t${attempt}\t${1.7e12 + 5000 * task}\t1m 8s\t1m 2s\t206.9 MB`;
  };
  const header = "task_id\tname\tstatus\texit\tattempt\tsubmit\tduration\trealtime\tpeak_rss\n";
  return written(`nextflow-${taskCount}.txt`, () => header + lines(taskCount, row));
}

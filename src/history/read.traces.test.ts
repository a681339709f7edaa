// Each public history is read, and counted again here by splitting its lines.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/cli.ts";
import { sharedPath } from "../../test/shared.ts";
import { type HistoryOptions, loadHistory, saveAttempts } from "../commands/load-history.ts";
import { OUTCOME_CODES, type Outcome } from "../core/outcome.ts";
import { contentOf } from "./history.fixture.ts";

const pathOf = (trace: string) => sharedPath(`traces/${trace}`);

async function load(trace: string, options: HistoryOptions = {}) {
  const { history, reading } = await loadHistory([pathOf(trace)], options);
  expect(reading.leftOut.filter(({ isDamage }) => isDamage)).toEqual([]);
  const count = (outcome: Outcome) =>
    history.outcome.filter((code) => code === OUTCOME_CODES[outcome]).length;
  return { history, reading, count };
}

const textOf = (trace: string) =>
  execFileSync("zstdcat", ["-f", pathOf(trace)], { encoding: "utf8", maxBuffer: 2 ** 29 });
const linesOf = (trace: string) => textOf(trace).split("\n").filter(Boolean);
const recordsOf = (trace: string, delimiter: string): Record<string, string>[] =>
  parse(textOf(trace), { columns: true, delimiter, relax_quotes: true });

test.each(readdirSync(pathOf("swf")))("%s", async (name) => {
  const statuses = linesOf(`swf/${name}`)
    .filter((line) => /^\s*\d/.test(line))
    .map((line) => line.trim().split(/\s+/)[10]);
  const { reading, count } = await load(`swf/${name}`);
  const having = (status: string) => statuses.filter((each) => each === status).length;
  expect(reading.jobs).toBe(statuses.length);
  if (name.startsWith("Sandia")) expect(count("unknown")).toBe(statuses.length);
  else expect([count("failed"), count("completed")]).toEqual([having("0"), having("1")]);
});

test("the Google month", async () => {
  const { history, reading } = await load("google-2011/month");
  const lines = linesOf("google-2011/month/job_events/part-00000-of-00001.csv.zst");
  const inside = [...history.outcome.keys()].filter(
    (row) => history.end[row] >= history.submit[row],
  );
  const jobsOf = (rows: number[]) => new Set(rows.map((row) => history.job.codes[row])).size;
  expect(reading).toMatchObject({ rows: lines.length, jobs: 672_074 });
  expect(new Set(lines.map((line) => line.split(",", 3)[2])).size).toBe(672_074);
  expect(jobsOf(inside)).toBe(666_430);
  expect(jobsOf(inside.filter((row) => history.outcome[row] === OUTCOME_CODES.completed))).toBe(
    385_503,
  );
});

test("Google's first day, with the requests of its tasks", async () => {
  const { history, reading } = await load("google-2011/first-day");
  const folder = "google-2011/first-day/job_events";
  const events = readdirSync(pathOf(folder)).flatMap((part) => linesOf(`${folder}/${part}`));
  expect(reading.jobs).toBe(new Set(events.map((line) => line.split(",")[2])).size);
  expect(history.cpus.filter((cpus) => cpus > 0).length).toBeGreaterThan(0.9 * history.length);
});

test("the Kaggle sample", async () => {
  expect((await load("google-2019/kaggle-sample.parquet")).reading.rows).toBe(405_894);
  const trace = "google-2019/kaggle-first-rows.csv";
  const events = recordsOf(trace, ",").filter((event) => event.collection_type !== "1");
  const instances = new Set(
    events.map((event) => `${event.collection_id} ${event.instance_index}`),
  );
  expect((await load(trace)).reading).toMatchObject({ rows: 99, jobs: instances.size });
});

const XDMOD = {
  columns: (
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End," +
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName"
  ).split(","),
};

test.each([
  ["slurm/kabre.txt.gz", 30_376, /\|TIMEOUT$/, {}],
  ["slurm/xdmod-no-header.txt.gz", 11_704, /^[^.|]*\|.*\|TIMEOUT\|/, XDMOD],
  ["tables/graham.csv.gz", 133_025, /,TIMEOUT,/, {}],
])("%s", async (trace, rows, timeout, options) => {
  const { reading, count } = await load(trace, options);
  expect(reading.rows).toBe(rows);
  expect(count("timeout")).toBe(linesOf(trace).filter((line) => timeout.test(line)).length);
});

test("Theta has a wait and a run time in place of a start and an end", async () => {
  const map = { outcome: "new_status", limit_seconds: "wall_time" };
  const outcomes = { killed: "cancelled" };
  const { history, count } = await load("tables/theta.csv.gz", { map, outcomes });
  const records = recordsOf("tables/theta.csv.gz", ",");
  expect([history.length, records.length]).toEqual([14_374, 14_374]);
  expect(count("cancelled")).toBe(records.filter((row) => row.new_status === "Killed").length);
  expect(history.end[0] - history.submit[0]).toBeCloseTo(
    Number(records[0].wait_time) + Number(records[0].run_time),
  );
});

test("every ending of a real Slurm, in two layouts", async () => {
  const jobRows = linesOf("slurm/default-layout.txt").filter((line) => /^\d[^.\s]*\s/.test(line));
  expect((await load("slurm/default-layout.txt")).history.length).toBe(jobRows.length);
  const { count } = await load("slurm/every-outcome.txt");
  const outcomes = ["completed", "failed", "out-of-memory", "timeout", "node-failure"] as const;
  for (const outcome of [...outcomes, "cancelled"] as const) expect(count(outcome)).not.toBe(0);
  expect(count("unknown")).toBe(0);
});

test.each(["21.8.8", "22.5.9", "23.2.6", "23.11.5"])("sacct --json of %s", async (version) => {
  const trace = `slurm/sacct-${version}.json`;
  const [job] = JSON.parse(readFileSync(pathOf(trace), "utf8")).jobs;
  const { history } = await load(trace);
  const megabytes = job.tres.requested.find(({ type }) => type === "mem").count;
  expect([...history.submit, ...history.memoryBytes]).toEqual([
    job.time.submission,
    megabytes * 2 ** 20,
  ]);
});

test.each(readdirSync(pathOf("nextflow")))("%s", async (name) => {
  const records = recordsOf(`nextflow/${name}`, name.includes(".csv") ? "," : "\t");
  const tasks = records.filter(({ status }) => status !== "CACHED");
  const { history, count } = await load(`nextflow/${name}`);
  expect(history.length).toBe(tasks.length);
  expect(count("out-of-memory")).toBe(tasks.filter(({ exit }) => exit === "137").length);
});

test.each([
  "slurm/every-outcome.txt",
  "nextflow/openproblems-a.txt",
  "swf/KTH-SP2-1996-2.1-cln.swf.gz",
  "google-2019/kaggle-first-rows.csv",
])("%s, written and read back, is unchanged", async (trace) => {
  const { history } = await load(trace);
  for (const name of ["attempts.csv", "attempts.parquet"]) {
    const path = join(scratchFolder(), name);
    await saveAttempts(history, path);
    expect(contentOf((await loadHistory([path])).history)).toEqual(contentOf(history));
  }
});

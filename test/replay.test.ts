import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ReplayResult } from "../src/commands/replay/index.ts";
import { Random } from "../src/core/random.ts";
import { forestall, scratchFolder } from "./cli.ts";

/** On four processors, job 2 must wait for job 1, and job 3 can be backfilled. */
const LOG = `; MaxProcs: 4
1 0 -1 100 3 -1 -1 3 100 -1 1 1 -1 -1 -1 -1 -1 -1
2 10 -1 50 4 -1 -1 4 50 -1 1 2 -1 -1 -1 -1 -1 -1
3 20 -1 5 1 -1 -1 1 60 -1 1 1 -1 -1 -1 -1 -1 -1
`;

function folder(files: Record<string, string> = {}) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries({ "log.swf": LOG, ...files })) {
    writeFileSync(join(cwd, name), text);
  }
  const call = (...args: string[]) => forestall(["replay", ...args], { cwd });
  async function json(...args: string[]): Promise<ReplayResult> {
    const { stdout, stderr, status } = await call(...args, "--json");
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  function column(file: string, name: string): string[] {
    const [header, ...rows] = read(file).trim().split("\n");
    return rows.map((row) => row.split(",")[header.split(",").indexOf(name)]);
  }
  return { call, json, read, column };
}

/** Long, wide jobs among short ones with the same limit, on eight CPUs. */
function busyTable(): string {
  const random = new Random(1);
  const rows = Array.from({ length: 1500 }, (_, job) => {
    const [cpus, seconds] = random.chance(0.3) ? [6, 1500] : [3, 20];
    const user = job % 2 === 0 ? "ann" : "bo";
    const submit = job * 550 + random.below(500);
    return `${job},${user},${submit},${submit},${submit + seconds},${cpus},7200,completed\n`;
  });
  return `job,user,submit,start,end,cpus,limit_seconds,outcome\n${rows.join("")}`;
}

test("schedules stand side by side, with the measures that their definitions give", async () => {
  const { policies, cluster } = await folder().json("log.swf", "--schedule", "fcfs,easy");
  expect(cluster).toMatchObject({ source: "stated", cpus: 4 });
  expect(policies).toMatchObject([
    { schedule: "fcfs", longestWaitSeconds: 130, spanSeconds: 155 },
    { schedule: "easy", longestWaitSeconds: 90, meanWaitSeconds: 30, spanSeconds: 150 },
  ]);
  expect(policies[0].meanBoundedSlowdown).toBeCloseTo((1 + 140 / 50 + 135 / 10) / 3);
  expect(policies[1].utilisation).toBeCloseTo(505 / 600);
  expect(policies[1].bySize).toMatchObject([
    { mostCpus: 1, meanWaitSeconds: 0 },
    { mostCpus: 4, meanWaitSeconds: 45 },
  ]);
  expect(policies[1].byUser).toMatchObject([{ jobs: 2 }, { jobs: 1, meanWaitSeconds: 90 }]);
});

test("forecast is the default, and the text shows the waits of large jobs", async () => {
  const { stdout } = await folder().call("log.swf", "--by-user");
  expect(stdout).toMatch(/^forecast +30s/m);
  for (const title of ["Longest", "by job size", "by user"]) expect(stdout).toContain(title);
});

test("a period scores only its own jobs, which still wait behind earlier ones", async () => {
  const { policies } = await folder().json("log.swf", "--from", "10", "--to", "20");
  expect(policies[0]).toMatchObject({ jobs: 1, meanWaitSeconds: 90 });
});

test("the attempts that it writes replay to the same schedule", async () => {
  const { json, column } = folder();
  await json("log.swf", "--schedule", "easy", "--attempts", "one.csv");
  await json("one.csv", "--cpus", "4", "--schedule", "easy", "--attempts", "two.csv");
  expect(column("one.csv", "start")).toEqual(["0", "20", "100"]);
  expect(column("two.csv", "start")).toEqual(column("one.csv", "start"));
});

test("the attempts that it writes name every node of a job that spans several", async () => {
  const { json, read } = folder({ "cluster.yaml": "nodes: [{ name: n, count: 4, cpus: 1 }]" });
  await json("log.swf", "--cluster", "cluster.yaml", "--schedule", "easy", "--attempts", "out.csv");
  expect(read("out.csv")).toContain('"n1,n2,n3"');
  expect(read("out.csv")).toContain('"n1,n2,n3,n4"');
});

test("no job starts before it is eligible, and its wait counts from then", async () => {
  const { json, column } = folder({
    "held.csv": "job,submit,eligible,start,end,cpus,outcome\na,0,500,500,600,1,completed\n",
  });
  const { policies } = await json("held.csv", "--schedule", "easy", "--attempts", "out.csv");
  expect(column("out.csv", "start")).toEqual(["500"]);
  expect(policies[0].longestWaitSeconds).toBe(0);
});

test("nodes and partitions are inferred from the history, unless a file gives them", async () => {
  const { json, column } = folder({
    "jobs.csv": `job,queue,submit,start,end,cpus,nodes,outcome
a,big,0,0,100,8,n1,completed
b,big,0,100,200,2,n1,completed
c,small,150,150,160,2,n2,completed
`,
    "cluster.yaml": "nodes:\n  - { name: x, count: 2, cpus: 8, partitions: [big, small] }\n",
  });
  const inferred = await json("jobs.csv", "--schedule", "easy", "--attempts", "one.csv");
  expect(inferred.cluster).toMatchObject({ source: "by-node", nodes: 2, cpus: 10 });
  expect(column("one.csv", "start")).toEqual(["0", "100", "150"]);
  const given = await json("jobs.csv", "--cluster", "cluster.yaml", "--schedule", "easy");
  expect(given.cluster).toMatchObject({ source: "given", nodes: 2, cpus: 16 });
  expect(given.policies[0].longestWaitSeconds).toBe(0);
});

test("it recommends only what lies beyond the baseline's own error", async () => {
  const { json, call } = folder({ "busy.csv": busyTable() });
  await json("busy.csv", "--cpus", "8", "--schedule", "fairshare", "--attempts", "same.csv");
  const args = ["--cpus", "8", "--schedule", "forecast,fcfs"];

  const faithful = await json("same.csv", ...args);
  expect(faithful.baseline).toMatchObject({ waitErrorSeconds: 0, slowdownError: 0 });
  expect(faithful.recommendation).toMatchObject({
    schedule: "forecast",
    advice: [
      { verdict: "better", slurmSetting: null },
      { verdict: "worse", slurmSetting: expect.stringContaining("sched/builtin") },
    ],
  });
  const { stdout } = await call("same.csv", ...args);
  expect(stdout).toMatch(/The baseline.*^Policy.*Slurm\s+has\s+no/ms);
});

test("a baseline that is far from the record supports no change", async () => {
  const { json } = folder({ "busy.csv": busyTable() });
  await json("busy.csv", "--cpus", "6", "--schedule", "fcfs", "--attempts", "slow.csv");
  const { recommendation } = await json("slow.csv", "--cpus", "12");
  expect(recommendation).toMatchObject({ schedule: null, advice: [{ verdict: "within-error" }] });
});

test("a seed fixes the result, however many threads share the work", async () => {
  const { json } = folder({ "busy.csv": busyTable() });
  const args = ["busy.csv", "--cpus", "8", "--schedule", "random"];
  const { trials } = (await json(...args, "--seeds", "70")).policies[0];
  expect((await json(...args, "--seed", "69")).policies[0].trials).toEqual([trials[68]]);
  expect(trials[68].measures).not.toEqual(trials[0].measures);
});

test("the page stands alone, and users' names stay text", async () => {
  const { json, read } = folder({ "busy.csv": busyTable().replaceAll("ann", "<script>ann") });
  await json("busy.csv", "--cpus", "8", "--schedule", "easy,forecast", "--html", "page.html");
  const page = read("page.html");
  expect(page).toContain("&lt;script");
  expect(page).not.toMatch(/<script>ann|(src|href)="http/);
  expect(page.match(/<svg/g)?.length).toBeGreaterThanOrEqual(2);
});

test("a job that can never fit is counted, and the others are replayed", async () => {
  const { leftOut, policies } = await folder().json("log.swf", "--cpus", "3");
  expect(leftOut).toEqual([{ reason: "too large for this cluster", count: 1 }]);
  expect(policies[0]).toMatchObject({ jobs: 2, neverStarted: 1 });
});

test.each([
  [["log.swf", "--schedule", "esay"], 'Did you mean "easy"'],
  [["log.swf", "--from", "soon"], "is not a moment"],
  [["log.swf", "--from", "999"], "No job arrived"],
  [["log.swf", "--cpus", "0.5"], "too large for this cluster"],
  [["log.swf", "--cluster", "log.swf", "--cpus", "4"], "Leave out --cpus"],
  [["log.swf", "--cluster", "bad.yaml"], "bad.yaml:2"],
  [["log.swf", "--schedule", "fairshare", "--set", "half-live=1d"], 'Did you mean "half-life"'],
  [["missing.swf"], "missing.swf"],
])("%j is refused", async (args, cause) => {
  const { call } = folder({ "bad.yaml": "nodes:\n  - { name: n, cpus: many }\n" });
  const stderr = expect.stringContaining(cause);
  expect(await call(...args)).toEqual({ status: 2, stdout: "", stderr });
});

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { forestall, MAIN, until } from "../cli.ts";
import { batchIn, isRunning, statesOf, waitFor } from "./batches.ts";

const numbersTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const sorted = (lines: string[]) => lines.map(Number).sort((one, other) => one - other);

test("200 jobs each run exactly once, with Forestall killed at ten random moments", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: n, run: "echo $n >> ran; sleep 0.1", each: { n: 1..200 } }]`,
  });
  const random = new Random(4);
  for (let kill = 0; kill < 10; kill++) {
    const { child, ended } = batch.start();
    // Some kills land in start-up and recovery, and the others among running jobs.
    if (kill % 3 > 0)
      await batch.untilLines("ran", batch.lines("ran").length + 1 + random.below(8));
    await sleep(random.below(kill % 3 > 0 ? 100 : 600));
    process.kill(kill % 2 ? -(child.pid as number) : (child.pid as number), "SIGKILL");
    expect((await ended).status).toBe(null);
  }
  const { exitStatus, attempts } = await batch.run();
  expect([exitStatus, attempts]).toEqual([0, { completed: 200 }]);
  expect(sorted(batch.lines("ran"))).toEqual(numbersTo(200));
});

test("so do jobs that are too brief for a commit each", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: n, run: echo $n >> ran, each: { n: 1..2000 } }]`,
  });
  for (let kill = 0; kill < 5; kill++) {
    const { child, ended } = batch.start();
    await batch.untilLines("ran", batch.lines("ran").length + 20);
    child.kill("SIGKILL");
    await ended;
    const untried = (await batch.status()).jobs.filter(({ attempts }) => attempts === 0);
    const ran = new Set(batch.lines("ran").map((n) => `n[n=${n}]`));
    expect(untried.filter(({ job }) => ran.has(job))).toEqual([]);
  }
  expect((await batch.run()).attempts).toEqual({ completed: 2000 });
  expect(sorted(batch.lines("ran"))).toEqual(numbersTo(2000));
  const { stdout } = await batch.call("report", ".forestall", "--json");
  expect(JSON.parse(stdout).totals.all.attempts).toBe(2000);
  expect(existsSync(batch.path(".forestall/batch-1.tail"))).toBe(false);
});

test("a result that arrives while no controller runs is kept", async () => {
  const batch = batchIn({
    "jobs.txt": `echo $$ >> ran; ${waitFor("go")}; echo the answer; exit 7\n`,
  });
  const { child, ended } = batch.start();
  await batch.untilLines("ran", 1);
  child.kill("SIGKILL");
  await ended;
  batch.write("go");
  await until("the job has ended", () => !isRunning(batch.lines("ran")[0]));

  const { problems } = await batch.run();
  expect(problems).toMatchObject([
    { ending: "failed with exit status 7", outputTail: ["the answer"] },
  ]);
  expect(batch.lines("ran")).toHaveLength(1);
});

test("Ctrl-C leaves no process behind, and the next run goes on", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - name: tree
        run: test -e go && exit; trap '' TERM INT; sleep 600 & echo $! >> pids; echo $$ >> pids; wait
        each: { n: 1..6 }`,
  });
  const { child, ended } = batch.start();
  await batch.untilLines("pids", 8);
  process.kill(-(child.pid as number), "SIGINT");
  const { status, stdout } = await ended;
  expect(status).toBe(1);
  expect(stdout).toContain("To go on: forestall run jobs.yaml");
  expect(batch.lines("pids").filter(isRunning)).toEqual([]);

  batch.write("go");
  expect((await batch.run()).exitStatus).toBe(0);
});

test("a second controller on the same state is refused", async () => {
  const batch = batchIn({ "jobs.txt": `echo x >> ran; ${waitFor("go")}\n` });
  const first = batch.start();
  await batch.untilLines("ran", 1);
  const second = await batch.call("run", "jobs.txt");
  expect(second.status).toBe(2);
  expect(second.stderr).toContain(`already running with the state in ${batch.path(".forestall")}`);
  batch.write("go");
  expect((await first.ended).status).toBe(0);
  expect(batch.lines("ran")).toEqual(["x"]);
});

test("running again skips what completed, and runs what failed, is new or was edited", async () => {
  const file = (first: string, memory: string, more = "") => `jobs:
    - { name: first, run: echo ${first} >> ran }
    - { name: second, run: echo second >> ran, after: [first] }
    - { name: sized, run: echo sized >> ran, memory: ${memory} }
    - { name: broken, run: test -e fixed; echo broken >> ran }\n${more}`;
  const batch = batchIn({ "jobs.yaml": file("first", "100M") });
  const ranBy = async () => {
    rmSync(batch.path("ran"), { force: true });
    await batch.run();
    return batch.lines("ran").sort();
  };
  expect(await ranBy()).toEqual(["first", "second", "sized"]);
  batch.write("fixed");
  expect(await ranBy()).toEqual(["broken"]);
  batch.write("jobs.yaml", file("first", "200M", "    - { name: new, run: echo new >> ran }"));
  expect(await ranBy()).toEqual(["new"]);
  batch.write("jobs.yaml", file("edited", "200M"));
  expect(await ranBy()).toEqual(["edited", "second"]);
  expect(Object.keys(statesOf(await batch.status()))).toEqual([
    "first",
    "second",
    "sized",
    "broken",
  ]);
});

test("a listed job is its command and not its position, and a repeat is one more job", async () => {
  const batch = batchIn({ "jobs.txt": "echo a >> ran\necho b >> ran\n" });
  await batch.run();
  batch.write("jobs.txt", "echo c >> ran\necho b >> ran\necho a >> ran\necho a >> ran\n");
  expect((await batch.run()).counts.completed).toBe(4);
  expect(batch.lines("ran").sort()).toEqual(["a", "a", "b", "c"]);
});

test("a project that is moved with its state is still the same batch", async () => {
  const batch = batchIn({ "jobs.txt": "echo x >> ran\n" });
  await batch.run();
  const moved = `${batch.folder}-moved`;
  renameSync(batch.folder, moved);
  const { status } = await forestall(["run", "jobs.txt"], { cwd: moved });
  renameSync(moved, batch.folder);
  expect([status, batch.lines("ran")]).toEqual([0, ["x"]]);
});

test("a journal that cannot grow stops the run cleanly, and nothing is lost or repeated", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: n, run: echo $n >> ran, each: { n: 1..200 } }]`,
  });
  const limited = ['ulimit -f 120; exec "$@"', "-", process.execPath, MAIN, "run", "jobs.yaml"];
  const { status, stderr } = spawnSync("bash", ["-c", ...limited], {
    cwd: batch.folder,
    encoding: "utf8",
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/the disk is full.*Free some space/);
  expect(batch.lines("ran").length).toBeGreaterThan(0);
  expect(batch.lines("ran").length).toBeLessThan(200);

  expect((await batch.run()).exitStatus).toBe(0);
  expect(sorted(batch.lines("ran"))).toEqual(numbersTo(200));
});

test("the state is private, and holds none of the caller's environment", async () => {
  const batch = batchIn({ "jobs.txt": 'test -n "$TOKEN"\n' }, { env: { TOKEN: "hunter2-secret" } });
  expect((await batch.run()).exitStatus).toBe(0);
  expect(statSync(batch.path(".forestall")).mode & 0o777).toBe(0o700);
  expect(batch.stateText()).not.toContain("hunter2");
});

test("a damaged journal, or one from a later version, is refused and left as it is", async () => {
  const batch = batchIn({ "jobs.txt": "true\n" });
  await batch.run();
  const path = batch.path(".forestall/journal.sqlite");
  const later = readFileSync(path);
  const USER_VERSION_OFFSET = 60;
  later.writeUInt32BE(99, USER_VERSION_OFFSET);
  for (const [bytes, message] of [
    [later, "written by a later Forestall (format 99)"],
    [Buffer.alloc(later.length, "x"), "is damaged"],
  ] as const) {
    writeFileSync(path, bytes);
    const { status, stderr } = await batch.call("run", "jobs.txt");
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }
});

import { expect, test } from "vitest";
import { forestall, until } from "../cli.ts";
import { batchIn, isRunning, statesOf, waitFor } from "./batches.ts";

const WAITER = `{ name: waiter, run: "echo $$ >> pids; echo waiting; ${waitFor("go")}; echo gone" }`;

test("status, logs and why work during a run and after it", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [${WAITER}, { name: next, run: "true", after: [waiter] }]`,
  });
  const { ended } = batch.start();
  await until("it shows as running", async () =>
    (await batch.call("status")).stdout.includes("1 running"),
  );
  await until(
    "its log shows",
    async () => (await batch.call("logs", "waiter")).stdout === "waiting\n",
  );
  expect((await batch.call("why", "next")).stdout).toContain("next: waiting; it depends on waiter");
  const followed = batch.call("logs", "waiter", "--follow");
  batch.write("go");
  expect((await followed).stdout).toBe("waiting\ngone\n");
  await ended;
  expect((await batch.call("status")).stdout).toContain("2 of 2 jobs completed");
  expect((await batch.call("why", "2")).stdout).toMatch(
    /attempt 1 started.*\n.*attempt 1 completed/,
  );
  expect(await batch.call("why", "waitre")).toMatchObject({
    status: 2,
    stderr: 'No job is called "waitre". Did you mean "waiter"?\n',
  });
});

test("add, retry, pause and cancel reach the running controller", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [${WAITER}, { name: broken, run: test -e fixed }]`,
    "more.txt": "echo added >> ran\n",
  });
  const { ended } = batch.start();
  await batch.untilLines("pids", 1);
  const untilState = (job: string, state: string) =>
    until(`${job} is ${state}`, async () => statesOf(await batch.status())[job] === state);
  await untilState("broken", "failed");

  expect((await batch.call("pause")).status).toBe(0);
  expect((await batch.call("add", "more.txt")).stdout).toBe("Added 1 job.\n");
  batch.write("fixed");
  expect((await batch.call("retry")).stdout).toBe("Retrying 1 job.\n");
  expect(await batch.status()).toMatchObject({
    isPaused: true,
    counts: { waiting: 2, running: 1 },
  });
  expect(batch.lines("ran")).toEqual([]);

  await batch.call("pause", "--resume");
  await untilState("broken", "completed");
  await batch.untilLines("ran", 1);
  expect((await batch.call("cancel", "waiter")).stdout).toBe("Cancelled 1 job.\n");
  expect((await ended).status).toBe(1);
  expect(batch.lines("pids").filter(isRunning)).toEqual([]);

  // A cancel is final until a person undoes it.
  batch.write("go");
  expect(statesOf(await batch.run()).waiter).toBe("cancelled");
  await batch.call("retry", "waiter");
  expect((await batch.run()).exitStatus).toBe(0);
});

test("a job that is added but could never fit is refused, and the run goes on", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [${WAITER}]`,
    "huge.yaml": "jobs:\n  - { name: huge, run: 'true', cpus: 99 }",
  });
  const { ended } = batch.start();
  await batch.untilLines("pids", 1);
  const { status, stderr } = await batch.call("add", "huge.yaml");
  expect([status, stderr]).toEqual([2, expect.stringContaining("huge.yaml:2: huge can never fit")]);
  batch.write("go");
  expect((await ended).status).toBe(0);
});

test("cancel stops the jobs of a controller that was killed", async () => {
  const batch = batchIn({ "jobs.yaml": `jobs: [${WAITER}]` });
  const { child, ended } = batch.start();
  await batch.untilLines("pids", 1);
  child.kill("SIGKILL");
  await ended;
  expect((await batch.call("cancel")).stdout).toBe("Cancelled 1 job.\n");
  expect(batch.lines("pids").filter(isRunning)).toEqual([]);
  expect((await batch.status()).attempts).toEqual({ cancelled: 1 });
});

test("standard input is a batch, and one state holds several", async () => {
  const batch = batchIn({ "jobs.txt": "echo from a file\n" });
  await batch.run();
  const piped = await forestall(["run", "-"], { cwd: batch.folder, input: "echo one\necho two\n" });
  expect(piped.stdout).toContain("2 of 2 jobs completed");
  expect((await batch.status()).total).toBe(2);
  expect((await batch.call("status", "--batch", "jobs.txt")).stdout).toContain(
    "1 of 1 job completed",
  );
  expect((await batch.call("logs", "echo from a file")).stdout).toBe("from a file\n");
});

test("escapes in a job's name or output do not reach the terminal", async () => {
  const batch = batchIn({
    "jobs.yaml": String.raw`jobs:
      - name: bad
        run: printf '%s' "$v"; false
        each: { v: ["\e]0;title\a\e[2J"] }`,
  });
  const outputs = [
    await batch.call("run", "jobs.yaml"),
    await batch.call("why", "1"),
    await batch.call("status", "--jobs"),
  ];
  for (const { stdout, stderr } of outputs) {
    expect(stdout).toContain("bad[v=");
    expect(stdout + stderr).not.toContain("\x1b");
  }
});

test("a run's state is a history for replay and report, and its attempts can be saved", async () => {
  const batch = batchIn({ "jobs.txt": "sleep 0.1\nsleep 0.2\nfalse\n" });
  await batch.run("--attempts", "attempts.csv");
  expect(batch.lines("attempts.csv")).toHaveLength(4);
  for (const history of [".forestall", "attempts.csv"]) {
    expect(await batch.call("replay", history, "--schedule", "fcfs,easy")).toMatchObject({
      status: 0,
    });
    expect(await batch.call("report", history)).toMatchObject({ status: 0 });
  }
});

test.each([
  ["an unknown key", "  - { name: b, run: x, memroy: 1G }", /jobs.yaml:3: .*"memory"/],
  ["a bad size", "  - { name: b, run: x, memory: 4 gigs }", /jobs.yaml:3: .*Write it as 4G/],
  ["a cycle", "  - { name: b, run: x, after: [b] }", /jobs.yaml:3: /],
  ["a job that can never fit", "  - { name: b, run: x, gpus: 64 }", /jobs.yaml:3: b can never fit/],
])("%s gets its line and exit status 2, and nothing starts", async (_, line, message) => {
  const batch = batchIn({ "jobs.yaml": `jobs:\n  - { name: a, run: echo a >> ran }\n${line}\n` });
  const { status, stderr } = await batch.call("run", "jobs.yaml");
  expect([status, stderr, batch.lines("ran")]).toEqual([2, expect.stringMatching(message), []]);
});

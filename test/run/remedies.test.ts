import { expect, test } from "vitest";
import { batchIn, statesOf } from "./batches.ts";

const HOG = `const [megabytes] = process.argv.slice(2);
globalThis.held = Buffer.alloc(megabytes * 2 ** 20, 1);
setTimeout(() => {}, 400);`;

test("60 jobs that ask for 100M and need 300M complete with at most 10 failed attempts", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: hog, run: node hog.js 290, memory: 100M, each: { n: 1..60 } }]`,
    "hog.js": HOG,
  });
  const { exitStatus, counts, attempts } = await batch.run();
  expect([exitStatus, counts.completed]).toEqual([0, 60]);
  expect(Object.keys(attempts).sort()).toEqual(["completed", "out-of-memory"]);
  expect(attempts["out-of-memory"]).toBeLessThanOrEqual(10);
});

test("growth stops at maxMemory, and the summary says what to raise", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: hog, run: node hog.js 400, memory: 60M, maxMemory: 150M }]`,
    "hog.js": HOG,
  });
  const { status, stdout } = await batch.call("run", "jobs.yaml");
  expect(status).toBe(1);
  expect(stdout).toContain("ran out of memory at 150M");
  expect(stdout).toContain("Raise its memory or maxMemory");
});

test("a job that runs out of time gets more", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: slow, run: sleep 1.5, time: 1s, maxTime: 1m }]`,
  });
  const { exitStatus, recovered } = await batch.run();
  expect([exitStatus, recovered]).toEqual([0, { timeout: 1 }]);
});

test("of 500 jobs that all fail alike, at most 40 run, and the error is shown", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - name: sweep
        run: echo $n >> ran; echo "no such reference for sample $n" >&2; exit 3
        each: { n: 1..500 }`,
  });
  const { status, stdout } = await batch.call("run", "jobs.yaml", "--cpus", "4");
  expect(status).toBe(1);
  expect(batch.lines("ran").length).toBeLessThanOrEqual(40);
  expect(Math.max(...batch.lines("ran").map(Number))).toBeGreaterThan(400);
  expect(stdout).toMatch(/4\d\d jobs held/);
  expect(stdout).toContain("| no such reference for sample");
});

test("a sweep where only the first 30 fail runs to its end", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: sweep, run: test $n -gt 30, each: { n: 1..500 } }]`,
  });
  expect((await batch.run()).counts).toMatchObject({ completed: 470, failed: 30, held: 0 });
});

test("a program's own error is retried only with retries, and dependants are skipped", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - { name: once, run: echo x >> once; exit 1 }
      - { name: flaky, run: test $FORESTALL_ATTEMPT = 3, retries: 2 }
      - { name: child, run: touch child, after: [once] }
      - { name: grandchild, run: touch child, after: [child] }`,
  });
  const result = await batch.run();
  expect(statesOf(result)).toEqual({
    once: "failed",
    flaky: "completed",
    child: "skipped",
    grandchild: "skipped",
  });
  expect(batch.lines("once")).toEqual(["x"]);
  expect(result.jobs[2].reason).toBe("it depends on once, which did not complete");
});

test("urgent jobs start first, and no more run at once than fit", async () => {
  const job = (name: string, more = "") =>
    `{ name: ${name}, run: "echo +${name} >> log; sleep 0.1; echo -${name} >> log", cpus: 3${more} }`;
  const batch = batchIn({
    "jobs.yaml": `jobs: [${job("a", ", priority: low")}, ${job("b")}, ${job("c", ", priority: high")}]`,
  });
  await batch.run();
  expect(batch.lines("log").join(" ")).toBe("+c -c +b -b +a -a");
});

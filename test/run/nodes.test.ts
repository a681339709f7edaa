// The remedies that place work, on real processes, with this machine divided into nodes.
import { expect, test } from "vitest";
import { until } from "../cli.ts";
import { batchIn, isRunning, statesOf, waitFor } from "./batches.ts";

function onNodes(count: number, files: Record<string, string>) {
  const batch = batchIn({
    ...files,
    "nodes.yaml": `nodes: [{ name: n, count: ${count}, cpus: 1 }]`,
  });
  const run = async (...flags: string[]) => {
    const args = ["run", "jobs.yaml", "--cluster", "nodes.yaml", "--json", ...flags];
    const { stdout, stderr } = await batch.call(...args);
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout);
  };
  return { ...batch, run };
}

test("a node that fails every job is avoided, and its victims complete", async () => {
  const batch = onNodes(4, {
    "jobs.yaml": `jobs:
      - name: work
        run: if [ $FORESTALL_NODE = n2 ]; then echo $n >>victims; sleep 0.1; exit 7; fi; sleep 0.3
        each: { n: 1..40 }`,
  });
  expect((await batch.run()).counts.completed).toBe(40);
  expect(batch.lines("victims").length).toBeLessThan(20);
  const { stdout } = await batch.call("why", `work[n=${batch.lines("victims")[0]}]`);
  expect(stdout).toMatch(/n2 has failed \d+ attempts in a row/);
});

test("when one replica completes, the other is stopped", async () => {
  const batch = onNodes(2, {
    "jobs.yaml": `jobs:
      - name: twice
        idempotent: true
        run: |
          if [ $FORESTALL_ATTEMPT = 1 ]; then echo $$ >slow; sleep 600; fi
          until [ -s slow ]; do sleep 0.05; done
      - { name: once, run: echo ran >>once, after: twice }`,
  });
  const result = await batch.run("--remedy", "replicate", "--set", "risk=0");
  expect(result.attempts).toEqual({ completed: 2, stopped: 1 });
  expect(isRunning(batch.lines("slow")[0])).toBe(false);
  expect(batch.lines("once")).toEqual(["ran"]);
});

test("tiered gives a medium job at risk more, and defers a low one", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - { name: first, priority: high, run: sleep 1 }
      - { name: medium, run: echo $FORESTALL_CPUS >cpus }
      - { name: low, priority: low, run: "true" }`,
  });
  const { counts } = await batch.run("--remedy", "tiered", "--set", "risk=0", "--set", "defer=2s");
  expect(counts.completed).toBe(3);
  expect(batch.lines("cpus")).toEqual(["2"]);
  expect((await batch.call("why", "low")).stdout).toContain("the load is 25%");
});

test("--budget stops retries, and says so", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs: [{ name: flaky, run: echo ran >>runs; exit 1, retries: 5, time: 1m }]`,
  });
  expect(statesOf(await batch.run("--budget", "30s"))).toEqual({ flaky: "failed" });
  expect(batch.lines("runs")).toHaveLength(1);
  expect((await batch.call("why", "flaky")).stdout).toContain("budget");
});

test("a user's own remedy suspends and resumes a real process", async () => {
  const batch = batchIn({
    "jobs.yaml": `jobs:
      - { name: slow, run: "echo $$ >pid; ${waitFor("go")}" }
      - { name: first, run: "until [ -s pid ]; do sleep 0.05; done" }
      - name: second
        after: first
        run: until grep -q '^State:.T' /proc/$(cat pid)/status; do sleep 0.05; done; touch go`,
    "freeze.ts": `import { JobState, type RemedyPolicy, reason } from "forestall";
      const why = reason("freeze", "it gives way for a moment");
      const freeze: RemedyPolicy = ({ view: { jobs } }) => ({
        needs: ["suspend"],
        beforeSchedule(plan) {
          if (jobs.state[1] !== JobState.completed) return;
          const kind = jobs.state[2] === JobState.completed ? "resume" : "suspend";
          plan.propose({ kind, attempt: jobs.lastAttempt[0], reason: why });
        },
      });
      export default freeze;`,
  });
  const { ended } = batch.start("--remedy", "./freeze.ts");
  await until("the frozen job is let go", () => batch.lines("pid").length > 0);
  expect((await ended).status).toBe(0);
  expect((await batch.call("why", "slow")).stdout).toContain("it gives way for a moment");
});

import { expect, test } from "vitest";
import { sortedNumbers, statusIn, sweep, upTo, waitFor } from "../clusters/batches.ts";
import { onCluster } from "./scene.ts";

const scene = onCluster();

test("each command runs once, though Forestall and the control plane are killed", async () => {
  const run = `echo $i >>runs; echo before; [ $i -le 4 ] || ${waitFor("go")}; echo after; echo $i >>ends`;
  const here = await scene({ "jobs.json": sweep("once", 12, run, { cpus: 0.5 }) });
  const first = here.start();
  await here.untilLines("runs", 8);
  first.child.kill("SIGKILL");

  const second = here.start();
  await here.until("it has resumed", () => second.soFar.stderr.includes("Resuming"));
  const callCount = (what: string) => here.tenant.calls().filter((one) => one.what === what).length;
  await here.until(
    "it watches",
    () => callCount("watch pods") >= 2 && callCount("watch events") >= 2,
  );
  for (const part of ["apiserver", "controller-manager"] as const) await here.cluster.crash(part);
  here.write("go");
  await here.until("it misses the cluster", () => second.soFar.stderr.includes("does not answer"));
  await here.cluster.revive();

  const status = statusIn(await second.ended);
  expect(status.attempts, status.said).toEqual({ completed: 12 });
  expect(status.said).toContain("answers again");
  expect(sortedNumbers(here.lines("runs"))).toEqual(upTo(12));
  expect((await here.call("logs", "once[i=6]")).stdout).toBe("before\nafter\n");
  expect(await here.leftovers()).toBe("");
});

test("a refusal that passes, as that of a server that is starting, fails no job", async () => {
  const jobs = [
    { name: "first", run: `echo ran >>runs; ${waitFor("go")}` },
    { name: "second", run: "echo ran >>runs", after: "first" },
  ];
  const here = await scene({ "jobs.json": JSON.stringify({ jobs }) });
  const allow = (value: string[]) => {
    const patch = JSON.stringify([{ op: "replace", path: "/rules/0/verbs", value }]);
    return here.tenant.kubectl("patch", "role", "forestall", "--type=json", "-p", patch);
  };
  const { ended } = here.start();
  await here.untilLines("runs", 1);
  await allow(["list", "watch", "delete"]);
  here.write("go");
  await here.until("it is refused", async () =>
    (await here.call("why", "second")).stdout.includes("forbidden"),
  );
  await allow(["create", "list", "watch", "delete"]);
  expect(statusIn(await ended).attempts).toEqual({ completed: 2 });
});

test("a crashed node's job is held until its end is confirmed, unless it may run twice", async () => {
  const run = `echo $FORESTALL_JOB $FORESTALL_NODE >>starts; [ $FORESTALL_ATTEMPT != 1 ] || ${waitFor("never")}`;
  const preference = { matchFields: [{ key: "metadata.name", operator: "In", values: ["n2"] }] };
  const nodeAffinity = {
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 50, preference }],
  };
  const jobs = [
    { name: "single", run },
    { name: "repeatable", run, idempotent: true },
  ];
  const here = await scene({
    "jobs.json": JSON.stringify({ defaults: { cpus: 0.1 }, jobs }),
    "pod.json": JSON.stringify({
      spec: { terminationGracePeriodSeconds: 1, affinity: { nodeAffinity } },
    }),
  });
  const { ended } = here.start("--pod-template=pod.json");
  await here.untilLines("starts", 2);
  expect(here.lines("starts").sort()).toEqual(["repeatable n2", "single n2"]);
  await here.cluster.crash("n2");

  await here.untilLines("starts", 3);
  await here.until("one is held", async () => (await here.status()).jobs[0].state === "held");
  expect((await here.status()).jobs[0].reason).toContain("confirm");
  expect(here.lines("starts").slice(2)).toEqual(["repeatable n1"]);

  await here.cluster.revive();
  expect(statusIn(await ended).attempts).toEqual({ completed: 2, "node-failure": 2 });
  expect(here.lines("starts")).toHaveLength(4);
  expect(await here.leftovers()).toBe("");
});

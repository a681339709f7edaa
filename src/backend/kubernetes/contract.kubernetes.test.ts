import { execFileSync } from "node:child_process";
import { setImmediate } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { scratchFolder, until } from "../../../test/cli.ts";
import {
  IMAGE,
  type KubernetesCluster,
  startCluster,
  type Tenant,
} from "../../../test/clusters/k8s.ts";
import { Sign } from "../../core/attempts.ts";
import type { Launch, Order } from "../../core/backend.ts";
import { GIB, MIB } from "../../core/units.ts";
import { backendSuite, type Subject } from "../backend.suite.ts";
import { Trial } from "../trial.fixture.ts";
import { openKubernetes } from "./kubernetes.ts";
import type { KubernetesOptions } from "./options.ts";

const FOR_EVER = "echo before; touch $FORESTALL_TOKEN.up; sleep 100000";
const ON_N1 = { "kubernetes.io/hostname": "n1" };

let cluster: KubernetesCluster;
let shared: Tenant;

beforeAll(async () => {
  cluster = await startCluster();
  shared = await cluster.tenant();
});
afterAll(() => cluster?.stop());

function subjectFor({ kubeconfig }: Tenant, given: KubernetesOptions = {}): Subject {
  const folder = scratchFolder();
  const options = { kubeconfig, image: IMAGE, volumes: [`${folder}:/work`], workingDir: "/work" };
  return {
    folder,
    open: (settings) => openKubernetes(settings, { ...options, startPatienceSeconds: 3, ...given }),
    patienceSeconds: 240,
  };
}

backendSuite("kubernetes", () => subjectFor(shared), { suspends: false });

async function begin(tenant: Tenant = shared, given: KubernetesOptions = {}) {
  const trial = await new Trial(subjectFor(tenant, given)).open();
  const start: Trial["start"] = (run, sizes, command) =>
    trial.start(run, { cpus: 0.05, ...sizes }, command);
  const ours = ["-l", `forestall.dev/batch=${trial.batchToken}`];
  const nameOf = async (kind: string, { token }: Launch) => {
    let name: string | undefined;
    await until(`${token} has a ${kind}`, async () => {
      const names = (await tenant.kubectl("get", kind, ...ours, "-o", "name")).split("\n");
      name = names.find((one) => new RegExp(`${token}($|-0-)`).test(one));
      return name;
    });
    return name as string;
  };
  const running = (...launches: Launch[]) =>
    Promise.all(
      launches.map(async (launch) => {
        await trial.heard("started", launch);
        await trial.until("it has spoken", () => trial.read(launch.logPath).includes("before"));
      }),
    );
  const noted = (launch: Launch, words: RegExp) =>
    trial.until(`it waits for ${words}`, () =>
      words.test(trial.seen("noted", launch)?.detail ?? ""),
    );
  return { trial, start, nameOf, running, noted, ours };
}

describe("endings", () => {
  test("names what the cluster or a person did, and keeps the log of a pod that is gone", async () => {
    const { trial, start, nameOf, running } = await begin();
    const names = ["evicted", "deleted", "dropped", "late"];
    const [evicted, deleted, dropped, late] = names.map((name) =>
      start(`trap 'echo last words; exit 0' TERM; ${FOR_EVER} & wait`, { name }),
    );
    await running(evicted, deleted, dropped, late);

    const pod = (await nameOf("pods", evicted)).replace("pod/", "");
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: pod } };
    const path = `/api/v1/namespaces/${shared.namespace}/pods/${pod}/eviction`;
    await cluster.kubectl(["create", "--raw", path, "-f", "-"], JSON.stringify(eviction));
    await shared.kubectl("delete", "--wait=false", await nameOf("pods", deleted));
    await shared.kubectl("delete", "--wait=false", await nameOf("jobs", dropped));
    await shared.kubectl(
      "patch",
      await nameOf("jobs", late),
      "-p",
      '{"spec":{"activeDeadlineSeconds":1}}',
    );

    const all = [evicted, deleted, dropped, late];
    const outcomes = await Promise.all(all.map(async (one) => (await trial.ended(one)).outcome));
    expect(outcomes).toEqual(["preempted", "cancelled", "cancelled", "timeout"]);
    for (const { logPath } of all) expect(trial.read(logPath)).toMatch(/^before\n.*last words\n$/s);
  });

  test("tells preemption by a more important pod", async () => {
    const { trial, start, running } = await begin(shared, { nodeSelector: ON_N1 });
    const victim = start(FOR_EVER, { memoryBytes: 1200 * MIB });
    await running(victim);
    await cluster.kubectl(["create", "priorityclass", "high", "--value=1000"]);
    trial.write("pod.yaml", "spec: { priorityClassName: high }");
    const usurper = start(
      "true",
      { memoryBytes: 1200 * MIB },
      { kubernetes: { podTemplate: "pod.yaml" } },
    );
    expect((await trial.ended(victim)).outcome).toBe("preempted");
    expect((await trial.ended(usurper)).outcome).toBe("completed");
  });

  test("holds limits of disk and time, warns in time, and measures what a job used", async () => {
    const { trial, start } = await begin();
    trial.write(
      "disk.yaml",
      "spec: { containers: [{ resources: { limits: { ephemeral-storage: 5Mi } } }] }",
    );
    const disk = start(
      "head -c 20000000 /dev/zero >/tmp/big; sleep 1000",
      {},
      { kubernetes: { podTemplate: "disk.yaml" } },
    );
    const warning = { signal: "SIGUSR1", beforeSeconds: 20 };
    const warned = start(
      "trap 'echo saved; exit 1' USR1; sleep 1000 & wait",
      { limitSeconds: 8 },
      { warning },
    );
    const large = start("head -c 100000000 /dev/zero | tail -n 1 | sleep 3 || true");
    const bare = start("sleep 1000", { limitSeconds: 2 }, { shell: "env sh" });

    expect(await trial.ended(warned)).toMatchObject({ outcome: "timeout", exitCode: 1 });
    expect(trial.read(warned.logPath)).toBe("saved\n");
    const { peakMemoryBytes, cpuSeconds } = await trial.ended(large);
    expect(peakMemoryBytes).toBeGreaterThan(95 * MIB);
    expect(peakMemoryBytes).toBeLessThan(250 * MIB);
    expect(cpuSeconds).toBeGreaterThan(0);
    expect((await trial.ended(bare)).outcome).toBe("timeout");
    expect(await trial.ended(disk)).toMatchObject({ outcome: "failed", detail: /ephemeral/ });
  });

  test("reports a pod that can never start, and leaves nothing behind", async () => {
    const { trial, start, ours } = await begin();
    trial.write("never.yaml", "spec: { containers: [{ imagePullPolicy: Never }] }");
    trial.write("account.yaml", "spec: { serviceAccountName: absent }");
    const never = { podTemplate: "never.yaml" };
    const cases: [Launch, RegExp][] = [
      [start("true", {}, { image: "localhost/absent:local", kubernetes: never }), /absent/],
      [start("true", { memoryBytes: 500 * GIB }), /no node can take it.*Insufficient memory/],
      [start("true", { gpus: 1 }), /no node can take it.*gpu/],
      [start("true", {}, { shell: "/no/such/program" }), /no such file/],
      [start("true", {}, { kubernetes: { volumes: ["absent:/data"] } }), /"absent" not found/],
      [
        start("true", {}, { kubernetes: { volumes: ["secret/absent:/keys"] } }),
        /"absent" not found/,
      ],
      [start("true", {}, { kubernetes: { podTemplate: "account.yaml" } }), /"absent" not found/],
      [start("true", {}, { kubernetes: { labels: { "no good": "" } } }), /Invalid value/],
    ];
    for (const [launch, words] of cases) {
      const { outcome, signs, detail } = await trial.ended(launch);
      expect({ outcome, signs, detail }).toEqual({
        outcome: "failed",
        signs: Sign.cannotStart,
        detail: expect.stringMatching(words),
      });
    }
    trial.backend.forget(cases.map(([{ attempt }]) => attempt));
    await trial.close();
    await until(
      "all is gone",
      async () => (await shared.kubectl("get", "jobs,pods", ...ours)) === "",
    );
  });
});

describe("waits", () => {
  test("waits for a quota, but not for one that could never admit the pod", async () => {
    const tenant = await cluster.tenant();
    await tenant.kubectl(
      "create",
      "quota",
      "small",
      "--hard=count/pods=1,count/jobs.batch=1,requests.cpu=1",
    );
    await tenant.kubectl("wait", "--for=jsonpath={.status.hard}", "quota/small");
    const { trial, start, noted } = await begin(tenant);
    const gate = "until [ -e go ]; do sleep 0.2; done";
    const pair = [start(gate), start(gate)];
    await noted(pair[1], /exceeded quota/);
    const huge = start("true", { cpus: 1.5 });
    await noted(huge, /exceeded quota.*jobs/);
    trial.write("go");
    for (const launch of pair) {
      expect((await trial.ended(launch)).outcome).toBe("completed");
      trial.backend.forget([launch.attempt]);
    }
    expect(await trial.ended(huge)).toMatchObject({
      signs: Sign.cannotStart,
      detail: /requests.cpu/,
    });
  });

  test("waits out a person's suspension, and takes a queue's as preemption", async () => {
    const { trial, start, nameOf, running, noted } = await begin();
    const run = "echo before; until [ -e go ]; do sleep 0.2; done";
    const held = start(run);
    const queued = start(
      run,
      {},
      { kubernetes: { labels: { "kueue.x-k8s.io/queue-name": "main" } } },
    );
    await running(held, queued);
    const suspend = async (launch: Launch, value: boolean) =>
      shared.kubectl("patch", await nameOf("jobs", launch), "-p", `{"spec":{"suspend":${value}}}`);
    await suspend(held, true);
    await suspend(queued, true);
    expect((await trial.ended(queued)).outcome).toBe("preempted");
    await noted(held, /suspended/);
    trial.write("go");
    await suspend(held, false);
    expect((await trial.ended(held)).outcome).toBe("completed");
    expect(trial.read(held.logPath)).toMatch(/^before\n.*before\n$/s);
  });

  test("waits for the node that an autoscaler promises", async () => {
    const { trial, start, nameOf, noted } = await begin(shared, {
      nodeSelector: { pool: "new" },
      startPatienceSeconds: 60,
    });
    const launch = start("true");
    await noted(launch, /no node can take it/);
    const name = (await nameOf("pods", launch)).replace("pod/", "");
    const involvedObject = { kind: "Pod", name, namespace: shared.namespace };
    const event = { involvedObject, type: "Normal", reason: "TriggeredScaleUp" };
    await shared.create({ apiVersion: "v1", kind: "Event", metadata: { name }, ...event });
    await noted(launch, /waiting for new nodes/);
    await cluster.kubectl(["label", "node", "n2", "pool=new"]);
    expect((await trial.ended(launch)).outcome).toBe("completed");
  });
});

describe("a waiting pod that is out of date", () => {
  const COUNTED = 'echo $FORESTALL_MEMORY_MB $FORESTALL_NODE >>"$FORESTALL_TOKEN.runs"';
  const SMALL = { memoryBytes: 50 * MIB };
  const amend = ({ attempt }: Launch): Order => {
    return { kind: "amend", attempt, memoryBytes: 80 * MIB, limitSeconds: 0 };
  };

  /** Its pods wait until the test gives the nodes a label. */
  async function beginGated(gate: string) {
    const tenant = await cluster.tenant();
    const begun = await begin(tenant, {
      nodeSelector: { [gate]: "open" },
      startPatienceSeconds: 240,
    });
    const runsOf = ({ token }: Launch) => begun.trial.read(`${token}.runs`);
    const open = (node: string) => cluster.kubectl(["label", "node", node, `${gate}=open`]);
    return { ...begun, tenant, runsOf, open };
  }

  test("is made anew with more memory, and runs once across a restart", async () => {
    const { trial, start, noted, runsOf, open } = await beginGated("resized");
    const [grown, kept] = [start(COUNTED, SMALL), start(COUNTED, SMALL)];
    await noted(grown, /no node/);
    trial.order(amend(grown));
    const { memoryBytes } = await trial.heard("amended", grown);
    await trial.close();
    await trial.open([{ ...grown, memoryBytes }, kept]);
    await open("n1");
    for (const one of [grown, kept]) expect((await trial.ended(one)).outcome).toBe("completed");
    expect([grown, kept].map(runsOf)).toEqual(["80 n1\n", "50 n1\n"]);
  });

  test("is made anew to keep off a node", async () => {
    const { trial, start, noted, runsOf, open } = await beginGated("moved");
    const launch = start(COUNTED, SMALL);
    await noted(launch, /no node/);
    const before = trial.seen("noted", launch)?.backendId;
    trial.order({ kind: "avoid", nodes: ["n1"] });
    await trial.until(
      "it is in a new Job",
      () => trial.seen("noted", launch)?.backendId !== before,
    );
    await open("n1");
    await open("n2");
    expect((await trial.ended(launch)).outcome).toBe("completed");
    expect(runsOf(launch)).toBe("50 n2\n");
  });

  test("is made anew while its queue has not admitted it", async () => {
    const { trial, start, nameOf, noted, tenant, runsOf, open } = await beginGated("queued");
    const labels = { "kueue.x-k8s.io/queue-name": "main" };
    const launch = start(COUNTED, SMALL, { kubernetes: { labels } });
    await tenant.kubectl("patch", await nameOf("jobs", launch), "-p", '{"spec":{"suspend":true}}');
    await noted(launch, /suspended/);
    await until("it has no pod", async () => (await tenant.kubectl("get", "pods")) === "");
    trial.order(amend(launch));
    await trial.heard("amended", launch);
    await open("n1");
    expect((await trial.ended(launch)).outcome).toBe("completed");
    expect(runsOf(launch)).toBe("80 n1\n");
  });

  test("runs once, as it is, if it has started without our knowing", async () => {
    const { trial, start, noted, tenant, runsOf } = await beginGated("raced");
    const launch = start(`${COUNTED}; until [ -e go ]; do sleep 0.2; done`, SMALL);
    await noted(launch, /no node/);
    // The backend hears nothing while this process is blocked, and its timers come before its news.
    await setImmediate();
    trial.order(amend(launch));
    const runs = `${trial.folder}/${launch.token}.runs`;
    const race = 'kubectl label node n1 raced=open; until [ -s "$0" ]; do sleep 0.1; done';
    execFileSync("bash", ["-ec", race, runs], { env: cluster.env, timeout: 240_000 });

    await until("it is withdrawn", () => tenant.calls().some(({ what }) => what === "delete pods"));
    await trial.heard("started", launch);
    trial.write("go");
    expect((await trial.ended(launch)).outcome).toBe("completed");
    expect(runsOf(launch)).toBe("50 n1\n");
    expect(trial.seen("amended", launch)).toBeUndefined();
  });
});

describe("while Forestall is away", () => {
  test("a log goes on where it broke off, and what was deleted meanwhile is not run again", async () => {
    const { trial, start, nameOf, running } = await begin();
    const talker = start(
      "echo before; i=0; until [ -e go ]; do echo $((i += 1)); sleep 0.1; done; printf end",
    );
    const [dropped, removed] = ["dropped", "removed"].map((name) => start(FOR_EVER, { name }));
    await running(talker, dropped, removed);
    await trial.close();
    await shared.kubectl(
      "delete",
      "--cascade=foreground",
      await nameOf("jobs", dropped),
      await nameOf("pods", removed),
    );
    trial.write("go");

    await trial.open([talker, dropped, removed]);
    expect((await trial.ended(dropped)).outcome).toBe("cancelled");
    expect((await trial.ended(removed)).outcome).toBe("lost");
    expect((await trial.ended(talker)).outcome).toBe("completed");
    const lines = trial.read(talker.logPath).split("\n");
    expect(lines).toEqual([
      "before",
      ...lines.slice(2).map((_, index) => String(index + 1)),
      "end",
    ]);
  });
});

test("an eviction for a node's memory counts as running out of it", async () => {
  const { trial, start } = await begin(shared, { nodeSelector: ON_N1 });
  const launch = start("head -c 1850000000 /dev/zero | tail | sleep 1000");
  expect((await trial.ended(launch)).outcome).toBe("out-of-memory");
});

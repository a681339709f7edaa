import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BUILT, MAIN } from "../cli.ts";
import {
  AWKWARD,
  hold,
  sortedNumbers,
  statusIn,
  sweep,
  upTo,
  waitFor,
} from "../clusters/batches.ts";
import { IMAGE } from "../clusters/k8s.ts";
import { onCluster } from "./scene.ts";

const scene = onCluster();
const SMALL = { cpus: 0.1 };

describe.concurrent("a run under the least role", () => {
  test("hands values over unchanged, passes on no variable of the caller's, and leaves nothing", async () => {
    const run = `printf '[%s]' "$value" "$fixed" >"out-\${#value}"; env; ls /var/run/secrets || true`;
    const job = { name: "a %j 'b' $c", run, env: { fixed: AWKWARD }, ...SMALL };
    const jobs = [{ ...job, each: { value: [AWKWARD, "007"] } }];
    const here = await scene({ "jobs.json": JSON.stringify({ jobs }) });
    here.env.TOKEN = "hunter2-3141592653";
    const status = await here.run("--attempts=attempts.csv");
    expect(status.attempts).toEqual({ completed: 2 });
    expect(status.said).toMatch(/^Using the context "test" .* the namespace "team-\d+"/);
    expect(here.read("out-3")).toBe(`[007][${AWKWARD}]`);
    const [other] = readdirSync(here.folder).filter((name) => /^out-\d\d/.test(name));
    expect(here.read(other)).toBe(`[${AWKWARD}][${AWKWARD}]`);
    expect(await here.leftovers()).toBe("");
    expect((await here.call("logs", "1")).stdout).toMatch(/secrets: No such file/);

    expect((await here.call("report", ".forestall", "--html=report.html")).status).toBe(0);
    const written = [here.stateText(), here.read("report.html"), here.read("attempts.csv")].join();
    const [, credential] = /token: "(.*)"/.exec(readFileSync(here.tenant.kubeconfig, "utf8")) ?? [];
    for (const secret of [here.env.TOKEN, credential]) expect(written).not.toContain(secret);
  });

  test("takes its pods away on Ctrl-C, and on a cancel with no controller", async () => {
    const here = await scene({
      "jobs.json": sweep("halted", 2, `echo $i >>runs; ${waitFor("never")}`, SMALL),
    });
    const first = here.start();
    await here.untilLines("runs", 2);
    first.child.kill("SIGINT");
    expect(statusIn(await first.ended).attempts).toEqual({ stopped: 2 });
    await here.until("all is gone", async () => (await here.leftovers()) === "");

    const second = here.start();
    await here.untilLines("runs", 4);
    second.child.kill("SIGKILL");
    await second.ended;
    expect((await here.call("cancel")).status).toBe(0);
    expect((await here.status()).jobs).toMatchObject(Array(2).fill({ state: "cancelled" }));
    await here.until("all is gone", async () => (await here.leftovers()) === "");
  });

  test("works from inside the cluster, as a service account", async () => {
    const here = await scene({ "jobs.json": sweep("inner", 1, "echo $i >>runs", SMALL) });
    const node = realpathSync(process.execPath);
    const shown = ["/lib", "/lib64", node, BUILT, here.folder].filter((path) => existsSync(path));
    const container = {
      ...{ name: "forestall", image: IMAGE, workingDir: here.folder },
      command: [node, MAIN, ...here.runWords],
      // This cluster has no proxy for the addresses of services.
      env: [
        { name: "KUBERNETES_SERVICE_HOST", value: "10.77.0.100" },
        { name: "KUBERNETES_SERVICE_PORT", value: "6443" },
      ],
      volumeMounts: shown.map((mountPath, index) => ({ name: `v${index}`, mountPath })),
    };
    const spec = {
      ...{ serviceAccountName: "forestall", hostNetwork: true, restartPolicy: "Never" },
      containers: [container],
      volumes: shown.map((path, index) => ({ name: `v${index}`, hostPath: { path } })),
    };
    const { kubectl, create, namespace } = here.tenant;
    await create({ apiVersion: "v1", kind: "Pod", metadata: { name: "controller" }, spec });
    const ended = "--for=jsonpath={.status.containerStatuses[0].state.terminated}";
    await kubectl("wait", ended, "--timeout=240s", "pod/controller");
    expect(await kubectl("logs", "controller")).toContain(`the namespace "${namespace}"`);
    expect((await here.status()).attempts).toEqual({ completed: 1 });
  });

  test.each([
    [["--namespace=default"], /"default", you may not: create jobs/],
    [["--context=tset"], /Did you mean "test"/],
    [["--volume=data"], /"data" is not a volume/],
    [["--label=no good=x"], /the cluster says.*no good/],
    [["--pod-template=odd.yaml"], /the cluster says.*unknown field.*nodeSelecter/],
    [["--remedy=standby"], /choose each job's node/],
  ])("refuses %s before anything starts", async (flags, message) => {
    const here = await scene({ "jobs.txt": "true", "odd.yaml": "spec: { nodeSelecter: {} }" });
    const ending = await here.start(...flags).ended;
    expect(ending).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect(await here.leftovers()).toBe("");
  });
});

describe("remedies on Kubernetes", () => {
  test("a sweep that asks for too little fails under a quarter as often as by doubling", async () => {
    const sizes = { memory: "20M", cpus: 1 };
    const here = await scene({ "jobs.json": sweep("hungry", 24, hold(44), sizes) });
    const { attempts } = await here.run();
    // Doubling fails each job at 20M and at 40M.
    expect(attempts.completed).toBe(24);
    expect(attempts["out-of-memory"]).toBeLessThan((2 * 24) / 4);
  });

  test("a node that fails every job is avoided, and its victims complete", async () => {
    const run = `if [ $FORESTALL_NODE = n1 ]; then echo "no scratch disk" >&2; exit 1; fi; echo $i >>done`;
    const here = await scene({ "jobs.json": sweep("victim", 24, run, { cpus: 0.5 }) });
    const { attempts } = await here.run();
    expect([...new Set(sortedNumbers(here.lines("done")))]).toEqual(upTo(24));
    expect(attempts.completed).toBe(24);
    expect(attempts.failed).toBeLessThan(16);
  });

  const firstHangs = `echo $FORESTALL_NODE >>nodes; [ $FORESTALL_ATTEMPT != 1 ] || ${waitFor("never")}`;

  test.concurrent("a copy runs on another node, and the loser is stopped", async () => {
    const here = await scene({
      "jobs.json": sweep("twin", 1, firstHangs, { idempotent: true, ...SMALL }),
    });
    const { attempts } = await here.run("--remedy=replicate", "--set=risk=0");
    expect(attempts).toEqual({ completed: 1, stopped: 1 });
    expect(here.lines("nodes").sort()).toEqual(["n1", "n2"]);
  });

  test.concurrent("a job migrates to another node", async () => {
    const here = await scene({
      "jobs.json": sweep("migrant", 1, firstHangs, { priority: "high", ...SMALL }),
    });
    await here.tenant.showNodes();
    const { attempts } = await here.run("--remedy=tiered", "--set=risk=0");
    expect(attempts).toEqual({ completed: 1, stopped: 1 });
    const story = (await here.call("why", "1")).stdout;
    expect(story.match(/(?<= on )n\d/g)?.sort()).toEqual(["n1", "n2"]);
  });
});

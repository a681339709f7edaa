// A sweep through Forestall against a plain Indexed Job, on a real cluster. It needs root.
// `npm run bench -- kubernetes [time|calls|remedies] [JOBS] [SECONDS_A_JOB] [ROUNDS]`
import { setTimeout as sleep } from "node:timers/promises";
import { startForestall } from "../test/cli.ts";
import { statusIn, sweep } from "../test/clusters/batches.ts";
import { IMAGE, startCluster } from "../test/clusters/k8s.ts";
import { measure, secondsTaken } from "./clusters/compare.ts";

const SIZES = { cpus: 0.5, memory: "50M" };
/** Enough that a pod always waits for each free place, and few enough to spare the scheduler. */
const PARALLELISM = 32;

const cluster = await startCluster();

async function prepare(jobs: string) {
  const tenant = await cluster.tenant();
  const options = { cwd: cluster.workFolder({ "jobs.json": jobs }) };
  const where = ["--on=kubernetes", `--kubeconfig=${tenant.kubeconfig}`, `--image=${IMAGE}`];
  const start = (...flags: string[]) =>
    startForestall(["run", "jobs.json", "--json", ...where, ...flags], options);
  return { tenant, start };
}

await measure({
  async plainSeconds(completions, seconds) {
    const { create, kubectl } = await cluster.tenant();
    const resources = { requests: { cpu: SIZES.cpus }, limits: { memory: "50Mi" } };
    const command = ["sh", "-c", `sleep ${seconds}`];
    const containers = [{ name: "job", image: IMAGE, command, resources }];
    const pod = { restartPolicy: "Never", automountServiceAccountToken: false, containers };
    const spec = { completionMode: "Indexed", completions, parallelism: PARALLELISM };
    const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "plain" } };
    const taken = await secondsTaken(async () => {
      await create({ ...job, spec: { ...spec, template: { spec: pod } } });
      await kubectl("wait", "--for=condition=Complete", "--timeout=2h", "job/plain");
    });
    await kubectl("delete", "--cascade=foreground", "job/plain");
    return taken;
  },

  async forestallSeconds(count, seconds) {
    const { start } = await prepare(sweep("timed", count, `sleep ${seconds}`, SIZES));
    return secondsTaken(async () => {
      const { isComplete, said } = statusIn(await start().ended);
      if (!isComplete) throw new Error(said);
    });
  },

  async callsInFirstMinute(count) {
    const { tenant, start } = await prepare(sweep("counted", count, "sleep 5", SIZES));
    const { child, ended } = start();
    await sleep(60_000);
    const calls = tenant.calls().map(({ what }) => what);
    child.kill("SIGINT");
    await ended;
    return calls;
  },

  run: async (jobs, ...flags) => (await prepare(jobs)).start(...flags).ended,
}).finally(() => cluster.stop());

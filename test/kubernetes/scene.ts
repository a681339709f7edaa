import { afterAll, beforeAll } from "vitest";
import { forestall, startForestall } from "../cli.ts";
import { filesIn, statusIn } from "../clusters/batches.ts";
import { IMAGE, type KubernetesCluster, startCluster } from "../clusters/k8s.ts";

/** A user's folder, which pods see as /work, and a namespace with the least role. */
async function sceneOn(cluster: KubernetesCluster, files: Record<string, string>) {
  const tenant = await cluster.tenant();
  const folder = cluster.workFolder(files);
  const options = { cwd: folder, env: { KUBECONFIG: tenant.kubeconfig } as Record<string, string> };
  const [jobs] = Object.keys(files);
  const where = [`--image=${IMAGE}`, `--volume=${folder}:/work`, "--working-dir=/work"];
  const runWords = ["run", jobs, "--on=kubernetes", "--json", ...where];
  const start = (...flags: string[]) => startForestall([...runWords, ...flags], options);
  const call = (...args: string[]) => forestall(args, options);
  return {
    ...filesIn(folder),
    ...{ cluster, tenant, env: options.env, runWords, start, call },
    run: async (...flags: string[]) => statusIn(await start(...flags).ended),
    status: async () => statusIn(await call("status", "--json")),
    leftovers: () => tenant.kubectl("get", "jobs,pods", "-o", "name"),
  };
}

/** Gives the enclosing group of tests a cluster of its own. */
export function onCluster() {
  let cluster: KubernetesCluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster?.stop());
  return (files: Record<string, string>) => sceneOn(cluster, files);
}

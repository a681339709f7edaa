import { afterAll, beforeAll } from "vitest";
import { type SlurmCluster, startCluster } from "../../../test/clusters/slurm.ts";
import { backendSuite } from "../backend.suite.ts";
import { openSlurm } from "./slurm.ts";

let cluster: SlurmCluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

backendSuite(
  "slurm",
  () => ({
    open: (settings) => openSlurm(settings, {}, cluster.env),
    folder: cluster.workFolder(),
    shortestLimitSeconds: 60,
    patienceSeconds: 240,
  }),
  { suspends: false },
);

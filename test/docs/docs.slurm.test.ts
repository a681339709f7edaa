import { afterAll, beforeAll, test } from "vitest";
import { idsOf, type SlurmCluster, startCluster } from "../clusters/slurm.ts";
import { followPage } from "./follow.ts";
import { pagesFor } from "./pages.ts";

let cluster: SlurmCluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

test.concurrent.each(pagesFor("slurm"))("$path works as written, on Slurm", (page) => {
  const folder = cluster.workFolder();
  const env = { ...cluster.env, HOME: folder, USER: "slurmtest" };
  return followPage(page, { suite: "slurm", folder, env, ...idsOf("slurmtest") });
});

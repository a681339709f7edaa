import { afterAll, beforeAll, test } from "vitest";
import { type KubernetesCluster, startCluster } from "../clusters/k8s.ts";
import { followPage } from "./follow.ts";
import { pagesFor } from "./pages.ts";

let cluster: KubernetesCluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

test.each(pagesFor("kubernetes"))("$path works as written, on Kubernetes", (page) =>
  followPage(page, { suite: "kubernetes", folder: cluster.workFolder(), env: cluster.env }),
);

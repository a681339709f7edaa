import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/cli.ts";
import { chooseConnection } from "./connection.ts";

function fileWith(text: string): string {
  const path = join(scratchFolder(), "config");
  writeFileSync(path, text);
  return path;
}

const TWO_CLUSTERS = `
current-context: new
contexts:
  - { name: new, context: { cluster: new, user: me, namespace: mine } }
  - { name: old, context: { cluster: old, user: me } }
clusters:
  - { name: new, cluster: { server: "https://new.invalid" } }
  - { name: old, cluster: { server: "https://old.invalid" } }
users: [{ name: me, user: { token: hunter2 } }]
`;

test("a batch that has Jobs goes back to them, and refuses to be sent elsewhere", () => {
  const kubeconfig = fileWith(TWO_CLUSTERS);
  const earlier = { context: "old", server: "https://old.invalid", namespace: "default" };
  expect(chooseConnection({ kubeconfig })).toMatchObject({ context: "new", namespace: "mine" });
  expect(chooseConnection({ kubeconfig }, earlier)).toMatchObject(earlier);
  for (const elsewhere of [{ context: "new" }, { namespace: "mine" }]) {
    expect(() => chooseConnection({ kubeconfig, ...elsewhere }, earlier)).toThrow(/still has Jobs/);
  }
});

test("bad input is refused, and a broken kubeconfig is not quoted", () => {
  const kubeconfig = fileWith(TWO_CLUSTERS);
  expect(() => chooseConnection({ kubeconfig: `${kubeconfig}.absent` })).toThrow(/no kubeconfig/);
  expect(() => chooseConnection({ kubeconfig, namespace: "../nodes" })).toThrow(/not a namespace/);
  const broken = fileWith(TWO_CLUSTERS.replace("hunter2 }", "hunter2 ]"));
  expect(() => chooseConnection({ kubeconfig: broken })).toThrow(/^(?!.*hunter2).*cannot be read/s);
});

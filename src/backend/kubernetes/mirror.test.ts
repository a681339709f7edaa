import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { KubeConfig } from "@kubernetes/client-node";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../../../test/cli.ts";
import { Api } from "./api.ts";
import { Mirror } from "./mirror.ts";

const pod = (uid: string, resourceVersion = "") => ({ metadata: { uid, resourceVersion } });
const line = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;

// A real server cannot be made to cut a line in half, or to expire a version, on cue.
test("a watch goes on from its last version after a cut, and lists again after an expiry", async () => {
  const list = (metadata: object, ...items: object[]) => JSON.stringify({ metadata, items });
  const answers: ((response: ServerResponse) => void)[] = [
    (response) => response.end(list({ continue: "more" }, pod("a"))),
    (response) => response.end(list({ resourceVersion: "1" }, pod("b"))),
    (response) => response.end(`${line("ADDED", pod("c", "2"))}{"type":"DELE`),
    (response) => response.end(line("ERROR", { code: 410, message: "too old" })),
    (response) => response.end(list({ resourceVersion: "9" }, pod("b"), pod("c"))),
  ];
  const asked: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    asked.push(/(?:resourceVersion|continue)=(\w+)/.exec(url)?.[1] ?? "list");
    answers.shift()?.(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "c", server: address, skipTLSVerify: true }, { name: "u" });
  const api = new Api({ config, context: "c", server: address, namespace: "n" });
  onTestFinished(() => {
    api.close();
    server.close().closeAllConnections();
  });

  const seen: string[] = [];
  await new Mirror(
    api,
    "pods",
    {},
    {
      see: ({ metadata }, isGone) => seen.push(`${isGone ? "-" : "+"}${metadata?.uid}`),
      reached: () => {},
    },
  ).start();
  await until("it watches again", () => asked.length === 6);
  expect(asked).toEqual(["list", "more", "1", "2", "list", "9"]);
  expect(seen).toEqual(["+a", "+b", "+c", "-a", "+b", "+c"]);
});

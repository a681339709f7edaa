import { readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { forestall, scratchFolder, until } from "../cli.ts";
import { batchIn, statesOf, waitFor } from "../run/batches.ts";
import { addressFrom, serveIn } from "./serving.ts";

const JOBS = `jobs:
  - { name: good, run: echo fine }
  - { name: "<script>bad", run: "echo '<img src=x>'; exit 3" }
`;

/** Not `fetch`, which will not send a Host of our choosing. */
function ask(url: URL, path: string, headers: Record<string, string> = {}, body?: unknown) {
  const method = body === undefined ? "GET" : "POST";
  const sent = { authorization: `Bearer ${url.searchParams.get("token")}`, ...headers };
  return new Promise<{ status?: number; body: string; headers: object }>((resolve, reject) =>
    request(new URL(path, url), { method, headers: sent, agent: false }, async (response) =>
      resolve({
        status: response.statusCode,
        headers: response.headers,
        body: await text(response),
      }),
    )
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify(body)),
  );
}

const json = async (url: URL, path: string) => JSON.parse((await ask(url, path)).body);

test("it answers only those who have the token and come from its own page", async () => {
  const batch = batchIn({ "jobs.yaml": JOBS });
  await batch.run();
  const { url } = await serveIn(batch.folder);
  const { scene } = await json(url, "/api/overview");
  const retry = { scene, action: "retry", job: 2 };
  const strangers: [number, Record<string, string>][] = [
    [401, { authorization: "" }],
    [401, { authorization: "Bearer guess" }],
    [403, { origin: "https://example.test" }],
    [403, { origin: "http://127.0.0.1" }],
    [403, { origin: "null" }],
    [403, { host: `example.test:${url.port}` }],
    [403, { host: `localhost.example.test:${url.port}` }],
    [403, { "sec-fetch-site": "cross-site" }],
    [403, { "sec-fetch-site": "same-site" }],
  ];
  for (const [status, headers] of strangers) {
    for (const path of ["/", "/api/overview", "/api/jobs", "/api/jobs/1", "/api/jobs/1/log"]) {
      expect((await ask(url, path, headers)).status, `${path} ${JSON.stringify(headers)}`).toBe(
        status,
      );
    }
    expect((await ask(url, "/api/steer", headers, retry)).status).toBe(status);
  }
  expect((await json(url, "/api/jobs/2")).state).toBe("failed");

  const tunnel = { host: "localhost:8700", origin: "http://localhost:8700" };
  expect((await ask(url, "/api/steer", tunnel, retry)).body).toBe('{"jobCount":1}');
  expect((await json(url, "/api/jobs/2")).state).toBe("waiting");
  expect((await fetch(url)).status).toBe(200);
  expect((await ask(url, "/")).headers).toMatchObject({
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "x-frame-options": "DENY",
  });
  expect((await ask(url, "/api/jobs/2/log")).headers).toMatchObject({
    "content-type": "text/plain; charset=utf-8",
    "x-content-type-options": "nosniff",
  });
});

test.runIf(process.platform === "linux")("it listens on loopback alone", async () => {
  const batch = batchIn({ "jobs.yaml": JOBS });
  await batch.run();
  const { url } = await serveIn(batch.folder);
  const port = Number(url.port).toString(16).toUpperCase().padStart(4, "0");
  expect(readFileSync("/proc/net/tcp", "utf8")).toContain(`0100007F:${port} 00000000:0000 0A`);
});

test("a bad request is refused with its cause, and a new batch takes no order meant for the old", async () => {
  const batch = batchIn({ "jobs.yaml": JOBS, "next.txt": "exit 1\n" });
  await batch.run();
  const { url, child, ended } = await serveIn(batch.folder);
  const { scene } = await json(url, "/api/overview");
  const refusal = async (path: string, body?: unknown) => {
    const answer = await ask(url, path, {}, body);
    return `${answer.status} ${answer.body}`;
  };
  expect(await refusal("/api/jobs/3")).toBe("400 There is no job 3.");
  expect(await refusal("/api/jobs?offset=-1")).toMatch(/^400 .*offset/s);
  expect(await refusal("/api/steer", "{")).toMatch(/^400 /);
  expect(await refusal("/api/steer", { scene, action: "cancel" })).toBe(
    "400 Say which jobs to cancel.",
  );
  const mistyped = { scene, action: "cancel", query: { name: "x" } };
  expect(await refusal("/api/steer", mistyped)).toMatch(/^400 .*name/s);
  expect(await refusal("/api/steer", { scene, action: "pause" })).toMatch(
    /^400 No batch is running/,
  );

  const taken = await batch.call("serve", "--port", url.port);
  expect(taken).toMatchObject({ status: 2, stderr: expect.stringContaining("is in use") });

  await batch.call("run", "next.txt");
  expect(await refusal("/api/steer", { scene, action: "retry", job: 1 })).toMatch(/Another batch/);
  await until("it moves on", async () => (await json(url, "/api/overview")).title === "next.txt");
  child.kill("SIGINT");
  expect((await ended).status).toBe(0);
});

test("with no batch it says how to start one", async () => {
  const { status, stderr } = await forestall(["serve"], { cwd: scratchFolder() });
  expect(status).toBe(2);
  expect(stderr).toContain("forestall run");
});

test("run --serve shows its own run, takes a cancel, and ends with it", async () => {
  const batch = batchIn({ "jobs.yaml": `${JOBS}  - { name: slow, run: "${waitFor("never")}" }\n` });
  const run = batch.start("--serve", "--html", "page.html");
  const url = await addressFrom(run);
  await until("two have ended", async () => {
    const { counts } = await json(url, "/api/overview");
    return counts.completed === 1 && counts.failed === 1 && counts.running === 1;
  });
  const { scene } = await json(url, "/api/overview");
  const cancel = (text: string) =>
    ask(url, "/api/steer", {}, { scene, action: "cancel", query: { text } });
  expect((await cancel("matches nothing")).body).toBe('{"jobCount":0}');
  expect((await json(url, "/api/jobs/3")).state).toBe("running");
  expect((await cancel("SLOW")).body).toBe('{"jobCount":1}');
  expect((await run.ended).status).toBe(1);
  expect(statesOf(await batch.status()).slow).toBe("cancelled");

  const page = readFileSync(batch.path("page.html"), "utf8");
  expect(page).toContain("&lt;script>bad");
  expect(page).toContain("&lt;img src=x>");
  expect(page).not.toMatch(/<script|<img|<button/);
});

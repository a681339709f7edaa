import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { InputError } from "../commands/vocabulary.ts";
import type { WatchMetrics } from "../view/watch-metrics.ts";

const LOOPBACK = "127.0.0.1";

/** A collector may read at any moment, so the file is replaced whole. */
export async function writeMetrics(metrics: WatchMetrics, path: string): Promise<void> {
  await writeFile(`${path}.partial`, await metrics.text());
  await rename(`${path}.partial`, path);
}

/** The token outlasts a restart, since Prometheus reads it from this file. */
async function keptToken(state: string, path: string): Promise<string> {
  await mkdir(state, { recursive: true, mode: 0o700 });
  if (!existsSync(path))
    await writeFile(path, `${randomBytes(24).toString("base64url")}\n`, { mode: 0o600 });
  const token = (await readFile(path, "utf8")).trim();
  if (token === "")
    throw new InputError(`${path}: the token is empty. Remove the file to get a new one.`);
  return token;
}

const digest = (text: string = ""): Buffer => createHash("sha256").update(text).digest();

/** Serves the metrics on loopback, to whoever has the state folder's token. */
export async function serveMetrics(
  metrics: WatchMetrics,
  port: number,
  state: string,
  say: (line: string) => void,
): Promise<Server> {
  const path = join(state, "metrics-token");
  const expected = digest(`Bearer ${await keptToken(state, path)}`);
  const server = createServer(async (request, response) => {
    if (timingSafeEqual(digest(request.headers.authorization), expected)) {
      response.writeHead(200, { "content-type": metrics.contentType }).end(await metrics.text());
    } else response.writeHead(401, { "www-authenticate": "Bearer" }).end();
  });
  await once(server.listen(port, LOOPBACK), "listening");
  say(
    `Metrics: http://${LOOPBACK}:${(server.address() as AddressInfo).port}/metrics, with the token in ${path}`,
  );
  return server;
}

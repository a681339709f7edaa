import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type { Scene, Served } from "../../commands/serve/index.ts";
import { InputError } from "../../commands/vocabulary.ts";
import { livePage } from "../../view/dashboard/page.tsx";
import { guard } from "./guard.ts";
import { routes } from "./routes.ts";

const LOOPBACK = "127.0.0.1";
/** A page asks every second, so within this long each open one has asked again. */
const FAREWELL_MS = 2000;

/** Serves the dashboard on loopback, under a new token. Port 0 is any free one. */
export async function serveDashboard(sceneNow: () => Scene, port: number = 0): Promise<Served> {
  const token = randomBytes(24).toString("base64url");
  const page = livePage();
  let [askedAt, isClosing] = [-Infinity, false];
  const app = new Hono()
    .use(secureHeaders({ strictTransportSecurity: false, xFrameOptions: "DENY" }))
    .use(guard(token))
    .use((context, next) => {
      askedAt = performance.now();
      context.header("Cache-Control", "no-store");
      return next();
    })
    .get("/", (context) => context.html(page))
    .route(
      "/api",
      routes(sceneNow, () => isClosing),
    )
    .onError((error, context) => {
      if (error instanceof HTTPException) return error.getResponse();
      return context.text(error.message, error instanceof InputError ? 400 : 500);
    });

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, LOOPBACK), "listening").catch((error: NodeJS.ErrnoException) => {
    const trouble = error.code === "EADDRINUSE" ? "is in use" : `cannot be used (${error.code})`;
    throw new InputError(`--port ${port} ${trouble}. Choose another, or leave it out.`);
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close(): Promise<void> {
      isClosing = true;
      if (performance.now() - askedAt < FAREWELL_MS) await sleep(FAREWELL_MS);
      server.close();
      server.closeAllConnections();
    },
  };
}

import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { json, text } from "node:stream/consumers";
import type { Connection } from "./connection.ts";

const CALL_TIMEOUT_MS = 60_000;
const CALLS_AT_ONCE = 8;
const PREFIXES = { jobs: "/apis/batch/v1", pods: "/api/v1", events: "/api/v1" } as const;

export const FORBIDDEN = 403;
export const NOT_FOUND = 404;
export const CONFLICT = 409;

export type Resource = keyof typeof PREFIXES;

export interface Call {
  readonly method?: "POST" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
}

/** The server's refusal. Any other error means that no answer came. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function statusOf(error: unknown): number {
  return error instanceof Refusal ? error.status : 0;
}

/** Keeps connections for the next call, since a handshake costs both sides more than a short log. */
class Pool {
  readonly #maxSockets: number;
  #current: { agent: http.Agent; certificate: string } | undefined;

  constructor(maxSockets: number) {
    this.#maxSockets = maxSockets;
  }

  /** An agent holds its certificate, which a credential plugin renews from time to time. */
  agentFor({ agent, cert }: RequestOptions): http.Agent {
    const certificate = String(cert);
    if (this.#current?.certificate !== certificate) {
      const kept = { keepAlive: true, maxSockets: this.#maxSockets, maxFreeSockets: CALLS_AT_ONCE };
      this.#current = { agent: Object.assign(agent as http.Agent, kept), certificate };
    }
    return this.#current.agent;
  }

  close(): void {
    this.#current?.agent.destroy();
  }
}

/**
 * Calls to one cluster, with the credentials, TLS and proxy that the official client sets up. Its
 * generated calls are not used: they have no timeout, shake hands anew each time, and drop the
 * fields of a pod template that are newer than the client.
 */
export class Api {
  readonly connection: Connection;
  readonly #closing = new AbortController();
  readonly closed: AbortSignal = this.#closing.signal;
  readonly #calls = new Pool(CALLS_AT_ONCE);
  readonly #streams = new Pool(Infinity);

  constructor(connection: Connection) {
    this.connection = connection;
    setMaxListeners(0, this.closed);
  }

  pathOf(resource: Resource, ...rest: string[]): string {
    return [PREFIXES[resource], "namespaces", this.connection.namespace, resource, ...rest].join(
      "/",
    );
  }

  async call<Answer = unknown>(call: Call): Promise<Answer> {
    return (await json(await this.open(call))) as Answer;
  }

  /** With `silenceMs`, it is a stream: it waits for no other call, and may pause that long. */
  async open(call: Call, silenceMs?: number): Promise<IncomingMessage> {
    const url = new URL(this.connection.server.replace(/\/$/, "") + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, value);
    }
    const body = call.body === undefined ? "" : JSON.stringify(call.body);
    const options: RequestOptions = {
      method: call.method ?? "GET",
      headers: {
        "Content-Type": "application/json",
        // Node gives a DELETE no length by itself, and the server would then ignore its body.
        ...(body && { "Content-Length": Buffer.byteLength(body) }),
        "User-Agent": "forestall",
      },
      signal: this.closed,
    };
    await this.connection.config.applyToHTTPSOptions(options);
    options.agent = (silenceMs === undefined ? this.#calls : this.#streams).agentFor(options);

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const timeout = silenceMs ?? CALL_TIMEOUT_MS;
      const request = (url.protocol === "http:" ? http : https).request(url, {
        ...options,
        timeout,
      });
      request.on("response", resolve).on("error", reject);
      request.on("timeout", () => request.destroy(new Error("no answer came in time")));
      request.end(body);
    });
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;
    throw new Refusal(statusCode, messageOf(await text(response)) || `status ${statusCode}`);
  }

  close(): void {
    this.#closing.abort();
    this.#calls.close();
    this.#streams.close();
  }
}

function messageOf(body: string): string {
  try {
    return String(JSON.parse(body).message ?? "");
  } catch {
    // A proxy answered.
    return body.trim().slice(0, 200);
  }
}

/** The pause before the next try, after so many failures in a row. */
export function backOffMs(failures: number): number {
  return Math.min(15_000, 250 * 2 ** failures);
}

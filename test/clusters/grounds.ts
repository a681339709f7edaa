// What every test cluster stands on: free ports, and someone to clear up after it.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";

/** Below the range that the kernel hands out to clients. */
const PORTS = { first: 16_000, count: 16_000 };

export const scriptPath = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** The first of so many free ports in a row. */
export async function freePorts(count: number): Promise<number> {
  for (;;) {
    const first = PORTS.first + randomInt(PORTS.count);
    const checks = Array.from({ length: count }, (_, offset) => isFree(first + offset));
    if ((await Promise.all(checks)).every(Boolean)) return first;
  }
}

/**
 * Gives a function that stops the cluster in a folder and removes the folder. That also happens
 * when this process dies, however it does, since the janitor only waits for its input to close.
 */
export function hireJanitor(downScript: string, folder: string): () => Promise<void> {
  const text = 'read -r _; "$0" "$1" && rm -rf --one-file-system "$1"';
  const janitor = spawn("bash", ["-c", text, scriptPath(downScript), folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const exited = once(janitor, "exit");
  return async () => {
    janitor.stdin.end();
    const [status] = await exited;
    if (status !== 0) throw new Error(`The cluster stays. Run ${downScript} ${folder} to see why.`);
  };
}

interface Cluster {
  revive(): Promise<void>;
  stop(): Promise<void>;
}

/** Tries twice, since another cluster may take a port between its check and its use. */
export async function bringUp<Made extends Cluster>(make: () => Promise<Made>): Promise<Made> {
  for (let isLastTry = false; ; isLastTry = true) {
    const cluster = await make();
    try {
      await cluster.revive();
      return cluster;
    } catch (error) {
      await cluster.stop();
      if (isLastTry) throw error;
      console.warn(error);
    }
  }
}

import { type Command, Option } from "commander";
import type { Serve } from "../commands/serve/index.ts";
import { countFlag } from "./flags.ts";

export interface ServeFlags {
  serve?: boolean;
  port?: number;
}

export const portOption = (): Option =>
  new Option("--port <n>", "the dashboard's port (default: any free one)").argParser(
    countFlag(0, 65_535),
  );

export function addServeFlags(command: Command): Command {
  return command
    .option("--serve", "show a live dashboard while it runs")
    .addOption(portOption().implies({ serve: true }));
}

/** What to tell someone who is to open the dashboard. */
export function invitation(url: string): string[] {
  const { port } = new URL(url);
  const tunnel = `From your own machine, first: ssh -N -L ${port}:127.0.0.1:${port} THIS-HOST`;
  return [`Dashboard: ${url}`, ...(process.env.SSH_CONNECTION ? [tunnel] : [])];
}

/** The `serve` option of a command that takes `--serve`. */
export function dashboardFor(flags: ServeFlags, say: (line: string) => void): Serve | undefined {
  if (!flags.serve) return undefined;
  return async (scene) => {
    const { serveDashboard } = await import("./dashboard/server.ts");
    const served = await serveDashboard(() => scene, flags.port);
    for (const line of invitation(served.url)) say(line);
    return served;
  };
}

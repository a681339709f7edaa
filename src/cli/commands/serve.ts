import { once } from "node:events";
import type { Command } from "commander";
import { addBatchFlags, type BatchFlags } from "../batch-flags.ts";
import { examples } from "../flags.ts";
import { emit } from "../output.ts";
import { invitation, portOption, type ServeFlags } from "../serve-flags.ts";

async function act(batch: string | undefined, flags: BatchFlags & ServeFlags): Promise<void> {
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  const [{ Follower }, { serveDashboard }] = await Promise.all([
    import("../../commands/serve/index.ts"),
    import("../dashboard/server.ts"),
  ]);
  const follower = new Follower({ batch, ...flags });
  try {
    const { url, close } = await serveDashboard(() => follower.scene(), flags.port);
    await emit({ url }, flags, { text: () => invitation(url).join("\n") });
    console.error("Ctrl-C ends the dashboard, and leaves the jobs alone.");
    await stopped;
    await close();
  } finally {
    follower.close();
  }
}

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Show a live dashboard of a batch in the browser.")
    .argument("[jobs]", "the same as --batch")
    .addOption(portOption())
    .action(act);
  examples(command, ["forestall serve", "forestall serve jobs.yaml --port 8700"]);
}

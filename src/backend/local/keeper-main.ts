// The keeper's process. It loads little, since the cost of starting a job grows with its size.
import { Keeper } from "./keeper.ts";
import type { Notice, Request } from "./messages.ts";
import { Records } from "./records.ts";

const [folder, id] = process.argv.slice(2);
// Whoever kills "forestall" or "node" by name means the controller.
process.title = "job-keeper";

function send(notices: readonly Notice[]): void {
  // A notice that nobody hears is in the records too.
  if (process.connected) process.send?.(notices, () => {});
}

const keeper = new Keeper(id, new Records(folder), send);
process.on("message", (requests: Request[]) => keeper.take(requests));
process.on("disconnect", () => keeper.goOnAlone());
process.on("SIGTERM", () => keeper.evict());
if (!process.connected) keeper.goOnAlone();

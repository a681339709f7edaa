import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, emitSteered, JOB_HELP } from "../batch-flags.ts";
import { examples } from "../flags.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Cancel some jobs, or the whole batch. Only `retry` brings them back.")
    .argument("[jobs...]", JOB_HELP)
    .action(async (jobs: string[], flags: BatchFlags) => {
      const { cancel } = await import("../../commands/steer/index.ts");
      await emitSteered(await cancel(jobs, flags), flags);
    });
  examples(command, ["forestall cancel", "forestall cancel align"]);
}

import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, emitSteered } from "../batch-flags.ts";
import { examples } from "../flags.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Start no more jobs for now. Those that run go on.")
    .option("--resume", "end the pause")
    .action(async (flags: BatchFlags) => {
      const { pause } = await import("../../commands/steer/index.ts");
      await emitSteered(await pause(flags), flags);
    });
  examples(command, ["forestall pause", "forestall pause --resume"]);
}

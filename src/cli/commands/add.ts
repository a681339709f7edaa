import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, emitSteered } from "../batch-flags.ts";
import { examples } from "../flags.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Add jobs to the running batch, or tell it of edits to its own file.")
    .argument("<jobs>", "a jobs file, a list of commands, or - for standard input")
    .action(async (jobs: string, flags: BatchFlags) => {
      const { add } = await import("../../commands/steer/index.ts");
      await emitSteered(await add(jobs, flags), flags);
    });
  examples(command, ["forestall add more.yaml", "echo './plot.sh' | forestall add -"]);
}

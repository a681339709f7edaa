import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, batchPage } from "../batch-flags.ts";
import { attemptsOption, examples, htmlOption } from "../flags.ts";
import { emit } from "../output.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Show how a batch stands, during a run or after it.")
    .argument("[jobs]", "the same as --batch")
    .option("--jobs", "list every job")
    .addOption(attemptsOption())
    .addOption(htmlOption())
    .action(async (batch: string | undefined, flags: BatchFlags & { jobs?: boolean }) => {
      const { status } = await import("../../commands/status/index.ts");
      const { jobsText, otherBatchesText, statusText } = await import("../../view/status.ts");
      const result = await status({ batch, ...flags });
      await emit(result, flags, {
        text: () => (flags.jobs ? jobsText(result) : statusText(result) + otherBatchesText(result)),
        page: () => batchPage(result),
      });
    });
  examples(command, [
    "forestall status",
    "forestall status --jobs",
    "forestall status --attempts attempts.csv",
  ]);
}

import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, JOB_HELP } from "../batch-flags.ts";
import { examples } from "../flags.ts";
import { emit } from "../output.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Show what happened to a job, and the reason for each action.")
    .argument("<job>", JOB_HELP)
    .action(async (job: string, flags: BatchFlags) => {
      const { why } = await import("../../commands/status/index.ts");
      const account = await why(job, flags);
      await emit(account, flags, {
        text: async () => (await import("../../view/why.ts")).whyText(account),
      });
    });
  examples(command, ["forestall why index", "forestall why 'align[sample=a]'"]);
}

import type { Command } from "commander";
import { addBatchFlags, type BatchFlags, emitSteered, JOB_HELP } from "../batch-flags.ts";
import { examples } from "../flags.ts";

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Run failed and held jobs again, or one named job whatever became of it.")
    .argument("[jobs...]", JOB_HELP)
    .option("--cancelled", "also the jobs that were cancelled")
    .option("--force", "also the jobs that may still be running on a lost node")
    .action(async (jobs: string[], flags: BatchFlags) => {
      const { retry } = await import("../../commands/steer/index.ts");
      await emitSteered(await retry(jobs, flags), flags);
    });
  examples(command, ["forestall retry", "forestall retry 'align[sample=a]'"]);
}

import type { Command } from "commander";
import type { BatchChoice, BatchStatus } from "../commands/status/index.ts";
import type { Steered } from "../commands/steer/index.ts";
import { jsonOption, stateOption } from "./flags.ts";
import { emit, type OutputFlags } from "./output.ts";

export type BatchFlags = BatchChoice & OutputFlags;

export const JOB_HELP = "a job's name or number, a sweep's name, or a pattern with *";

/** The flags of the commands that look into a batch or steer it. */
export function addBatchFlags(command: Command): Command {
  return command
    .option("--batch <jobs>", "the batch of this jobs file (default: the latest)")
    .addOption(stateOption())
    .addOption(jsonOption());
}

export function emitSteered(steered: Steered, flags: OutputFlags): Promise<void> {
  return emit(steered, flags, {
    text: async () => (await import("../view/steered.ts")).steeredText(steered),
  });
}

export async function batchPage({ state, source }: BatchStatus): Promise<string> {
  const { snapshotPage } = await import("./dashboard/snapshot.ts");
  return snapshotPage({ state, batch: source });
}

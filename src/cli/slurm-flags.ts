import { type Command, Option } from "commander";
import type { RunOptions } from "../commands/run/index.ts";
import { countFlag } from "./flags.ts";
import { refuseFlagsFor } from "./foreign-flags.ts";
import { emit, type OutputFlags } from "./output.ts";

export interface SlurmFlags {
  partition?: string;
  account?: string;
  qos?: string;
  sbatch?: string[];
  maxQueued?: number;
  detach?: boolean;
  controllerSbatch?: string[];
  dryRun?: boolean;
  snapshot?: string;
}

const gather = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function addSlurmFlags(command: Command): Command {
  return command
    .option("--partition <name>", "the partition")
    .option("--account <name>", "the account")
    .option("--qos <name>", "the quality of service")
    .option(
      "--sbatch <option>",
      "any option of sbatch, as in --sbatch=--constraint=avx2; may be repeated",
      gather,
    )
    .option("--max-queued <n>", "the most jobs to keep waiting (default: 1000)", countFlag(1))
    .addOption(
      new Option("--detach", "run the controller as a job, and print its id").conflicts("serve"),
    )
    .option(
      "--controller-sbatch <option>",
      "an option of sbatch for that job; may be repeated",
      gather,
    )
    .option("--dry-run", "show what would be submitted")
    .addOption(new Option("--snapshot <file>").hideHelp());
}

/** Nothing unless the batch runs on Slurm. Elsewhere these flags are refused. */
export function slurmOptions(flags: SlurmFlags, on: string): RunOptions["slurm"] {
  const { partition, account, qos, sbatch, maxQueued, controllerSbatch, snapshot } = flags;
  if (on !== "slurm") {
    const { detach, dryRun } = flags;
    const all = { partition, account, qos, sbatch, maxQueued, detach, controllerSbatch, dryRun };
    return refuseFlagsFor("Slurm", all);
  }
  const named = Object.entries({ partition, account, qos }).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  );
  return { sbatch: [...(sbatch ?? []), ...named], maxQueued, controllerSbatch, snapshot };
}

/** Carries out `--dry-run` or `--detach`, and says whether it did, in which case nothing is to run here. */
export async function handOverToSlurm(
  options: RunOptions,
  flags: SlurmFlags & OutputFlags,
): Promise<boolean> {
  // A detached controller is started with the user's own words, --detach among them.
  if (!(flags.dryRun || flags.detach) || flags.snapshot !== undefined) return false;
  const { planText, detachedText } = await import("../view/slurm-plan.ts");
  if (flags.dryRun) {
    const plan = await (await import("../commands/run/slurm-plan.ts")).dryRunOnSlurm(options);
    await emit(plan, flags, { text: () => planText(plan) });
  } else {
    const { detachOnSlurm } = await import("../commands/run/slurm-detach.ts");
    const detached = await detachOnSlurm(
      options,
      process.argv.slice(process.argv.indexOf("run", 2) + 1),
    );
    console.error(detachedText(detached));
    await emit(detached, flags, { text: () => detached.jobId });
  }
  return true;
}

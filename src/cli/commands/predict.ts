import type { Command } from "commander";
import { examples, jsonOption, seedOption, stateOption } from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit, type OutputFlags } from "../output.ts";

interface PredictFlags extends HistoryFlags, OutputFlags {
  history?: string[];
  state: string;
  user?: string;
  model?: string;
  seed: number;
}

async function act(jobs: string, flags: PredictFlags): Promise<void> {
  const { predict } = await import("../../commands/predict/index.ts");
  const { history, state, user, model, seed } = flags;
  const result = await predict({
    ...historyOptions(flags),
    jobs,
    history,
    state,
    user,
    model,
    seed,
  });
  await emit(result, flags, {
    text: async () => (await import("../../view/predict.ts")).predictionText(result),
  });
}

export function define(command: Command): void {
  command
    .description("Say what is likely to go wrong with a batch, and what to ask for")
    .argument("<jobs>", "a jobs file, a list of commands, a Slurm script, or - for standard input")
    .option("--history <paths...>", "what to learn from, besides the state folder")
    .option("--user <name>", "who will submit the jobs (default: you)")
    .option("--model <name>", "boosted (default), forest, lda, elda, qda, logistic or last");
  command.addOption(stateOption()).addOption(seedOption()).addOption(jsonOption());
  addHistoryFlags(command).action(act);
  examples(command, [
    "forestall predict jobs.yaml",
    "forestall predict jobs.yaml --history sacct.txt.gz",
    "forestall predict align.sbatch --on slurm --since 30d",
  ]);
}

import { type Command, Option } from "commander";
import {
  addCapacityFlags,
  type CapacityFlags,
  countFlag,
  examples,
  htmlOption,
  jsonOption,
  numberFlag,
  seedOption,
} from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit, type OutputFlags } from "../output.ts";
import { Progress } from "../progress.ts";

interface TrainFlags extends HistoryFlags, OutputFlags, CapacityFlags {
  out: string;
  minutes?: number;
  cpuMinutes?: number;
  steps?: number;
  learner?: string;
  preset?: string;
  from?: string;
  to?: string;
  resume?: boolean;
  fresh?: boolean;
  seed: number;
  workload?: string;
  rate?: number;
  episodes?: number;
  attempts?: string;
}

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

async function act(history: string[], flags: TrainFlags): Promise<void> {
  const { train } = await import("../../commands/train/index.ts");
  const { trainText, trainingLine } = await import("../../view/train/text.ts");
  const progress = new Progress();
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  let isListening = false;
  const result = await train({
    ...flags,
    ...{ on: undefined, ...historyOptions(flags) },
    history,
    memoryBytes: flags.memory,
    resume: flags.fresh ? false : flags.resume,
    signal: interruption.signal,
    onTraining(state) {
      // Until training has begun there is nothing to keep, and a signal ends the process as usual.
      if (!isListening) for (const signal of SIGNALS) process.once(signal, interrupt);
      isListening = true;
      progress.show(() => trainingLine(state));
    },
  }).finally(() => progress.clear());
  await emit(result, flags, {
    text: () => trainText(result),
    page: async () => (await import("../../view/train/page.tsx")).trainPage(result),
  });
}

export function define(command: Command): void {
  const ofWorkload = (option: Option): Option => option.helpGroup("The paper's workloads:");
  command
    .description("Train a scheduling agent, for --schedule agent")
    .argument("[history...]", "files, folders, state folders, or - for standard input")
    .requiredOption("--out <file>", "where to write the agent; its checkpoint goes beside it")
    .option("--minutes <n>", "how long to train (default: 5)", numberFlag(0))
    .option("--cpu-minutes <n>", "the same in processor time", numberFlag(0))
    .option(
      "--steps <n>",
      "the same in choices made, which makes training repeatable",
      countFlag(1),
    )
    .option("--learner <name>", "sac (the default), reinforce or a2c")
    .option("--preset <name>", "default, or paper for the paper's own settings")
    .option("--from <moment>", "use the jobs from here: seconds, a date, 14d or 50%")
    .option("--to <moment>", "use the jobs up to here")
    .option("--resume", "fail unless there is a checkpoint to go on from")
    .addOption(
      new Option("--fresh", "start over, though there is a checkpoint").conflicts("resume"),
    )
    .addOption(seedOption());
  addCapacityFlags(command).addOption(jsonOption()).addOption(htmlOption());
  for (const option of [
    new Option("--workload <name>", "deeprm, or scaled: the history's usage, scaled to 10 slots"),
    new Option("--rate <chance>", "of an arrival in each minute (default: 0.5)").argParser(
      numberFlag(0, 1),
    ),
    new Option("--episodes <n>", "of 50 minutes each (default: 2000)").argParser(countFlag(1)),
    new Option("--attempts <file>", "write the workload as an attempts table, .csv or .parquet"),
  ]) {
    command.addOption(ofWorkload(option));
  }
  addHistoryFlags(command).action(act);
  examples(command, [
    "forestall train log.swf.gz --to 50% --out agent.json --minutes 3 --html training.html",
    "forestall replay log.swf.gz --from 50% --schedule easy,forecast,agent --agent agent.json",
    "forestall train --workload deeprm --rate 0.7 --out deeprm.json --minutes 1",
  ]);
}

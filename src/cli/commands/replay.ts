import type { Command } from "commander";
import { addFaultFlags, type FaultFlags, faultOptions } from "../fault-flags.ts";
import {
  addCapacityFlags,
  attemptsOption,
  type CapacityFlags,
  countFlag,
  examples,
  htmlOption,
  jsonOption,
  listFlag,
  seedOption,
  setOption,
} from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit, type OutputFlags } from "../output.ts";

interface ReplayFlags extends HistoryFlags, CapacityFlags, FaultFlags, OutputFlags {
  schedule?: string[];
  remedy?: string[];
  set?: Record<string, string>;
  agent?: string;
  model?: string;
  from?: string;
  to?: string;
  byUser?: boolean;
  seed: number;
  seeds?: number;
  attempts?: string;
}

/** Both `--schedule a,b` and `--schedule a --schedule b`. */
function namesFlag(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...listFlag(text)];
}

async function act(history: string[], flags: ReplayFlags): Promise<void> {
  const { replay } = await import("../../commands/replay/index.ts");
  const { cpus, gpus, cluster, agent, model, from, to, seed, seeds, attempts } = flags;
  const result = await replay({
    ...{ history, cpus, gpus, cluster, agent, model, from, to, seed, seeds, attempts },
    ...historyOptions(flags),
    ...faultOptions(flags),
    memoryBytes: flags.memory,
    schedules: flags.schedule,
    remedies: flags.remedy,
    parameters: flags.set,
    timeline: flags.html !== undefined,
  });
  await emit(result, flags, {
    text: async () => (await import("../../view/replay/text.ts")).replayText(result, flags),
    page: async () => (await import("../../view/replay/page.tsx")).replayPage(result),
  });
}

export function define(command: Command): void {
  command
    .description("Show what each schedule and remedy would have done with a history")
    .argument(
      "[history...]",
      "files, folders, state folders, - for standard input, or synthetic:NAME",
    )
    .option(
      "--schedule <names>",
      "forecast (the default), fcfs, easy, easy-sjbf, conservative, fairshare, sjf, tetris, " +
        "random, afcfs, ljfs, dcba, priority, agent, or a file of your own",
      namesFlag,
    )
    .option("--remedy <names>", "each is tried with each schedule (default: none)", namesFlag)
    .addOption(setOption())
    .option("--agent <file>", "the trained agent, for --schedule agent")
    .option("--model <name>", "the forecaster that the policies ask")
    .option("--from <moment>", "score the jobs from here: seconds, a date, 14d or 50%")
    .option("--to <moment>", "score the jobs up to here")
    .option("--by-user", "show the waits of the users with the most jobs")
    .addOption(seedOption())
    .option("--seeds <n>", "how many seeds to run, counting up from --seed", countFlag(1));
  addCapacityFlags(command);
  command.addOption(jsonOption()).addOption(htmlOption()).addOption(attemptsOption());
  addHistoryFlags(addFaultFlags(command)).action(act);
  examples(command, [
    "forestall replay log.swf.gz --schedule fcfs,easy,conservative,forecast",
    "forestall replay --on slurm --since 90d --all-users --html replay.html",
    "forestall replay sacct.txt --cluster cluster.yaml --from 14d --by-user",
    "forestall replay .forestall --cpus 64 --remedy none,double,adaptive --seeds 10",
    "forestall replay synthetic:sweeps --bad-nodes 5% --remedy requeue+double,adaptive",
  ]);
}

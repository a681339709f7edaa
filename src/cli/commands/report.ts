import { type Command, Option } from "commander";
import type { Rates } from "../../commands/rates.ts";
import type { Measure } from "../../commands/report/index.ts";
import { attemptsOption, countFlag, examples, htmlOption, jsonOption } from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit, type OutputFlags } from "../output.ts";
import { addRateFlags } from "../rate-flags.ts";

const MEASURES = {
  cpu: "cpuHours",
  gpu: "gpuHours",
  memory: "memoryGibHours",
  time: "runHours",
  attempts: "attempts",
} as const satisfies Record<string, Measure>;

const MOST_LINES = 10_000;

interface ReportFlags extends HistoryFlags, OutputFlags, Rates {
  measure?: keyof typeof MEASURES;
  top?: number;
  compare?: string;
  attempts?: string;
}

async function act(history: string[], flags: ReportFlags): Promise<void> {
  const { report } = await import("../../commands/report/index.ts");
  const measure = flags.measure && MEASURES[flags.measure];
  const options = { ...flags, on: undefined, ...historyOptions(flags), history, measure };
  const result = await report(options);
  await emit(result, flags, {
    text: async () => (await import("../../view/report/text.ts")).reportText(result),
    page: async () => (await import("../../view/report/page.tsx")).reportPage(result),
  });
}

export function define(command: Command): void {
  command
    .description("Show where compute was lost, and what to do about it")
    .argument("[history...]", "files, folders, state folders, or - for standard input")
    .option("--compare <when>", "before against after a date, or FROM..TO,FROM..TO")
    .addOption(
      new Option("--measure <name>", "what rankings and shares go by (default: cpu)").choices(
        Object.keys(MEASURES),
      ),
    )
    .option("--top <n>", "how many lines each ranking has (default: 10)", countFlag(1, MOST_LINES));
  addRateFlags(command).addOption(jsonOption()).addOption(htmlOption()).addOption(attemptsOption());
  addHistoryFlags(command).action(act);
  examples(command, [
    "forestall report --on slurm --since 30d --all-users --html report.html",
    "forestall report sacct.txt.gz --cpu-price 0.02 --gpu-price 1.50",
    "forestall report sacct.txt.gz --compare 2025-03-01",
    "forestall report sacct.txt.gz --anonymize --attempts attempts.parquet",
  ]);
}

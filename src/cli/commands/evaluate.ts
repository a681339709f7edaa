import type { Command } from "commander";
import {
  durationFlag,
  examples,
  htmlOption,
  jsonOption,
  listFlag,
  numberFlag,
  seedOption,
} from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit, type OutputFlags } from "../output.ts";

interface EvaluateFlags extends HistoryFlags, OutputFlags {
  model?: string[];
  window?: number[];
  features?: string[];
  from?: string;
  wrongStops?: number;
  unguarded?: boolean;
  forecasts?: string;
  seed: number;
}

async function act(history: string[], flags: EvaluateFlags): Promise<void> {
  const { evaluate } = await import("../../commands/evaluate/index.ts");
  const { features, from, wrongStops, unguarded, forecasts, seed } = flags;
  const result = await evaluate({
    ...historyOptions(flags),
    ...{ history, features, from, wrongStops, unguarded, forecasts, seed },
    models: flags.model,
    windowsSeconds: flags.window,
  });
  await emit(result, flags, {
    text: async () => (await import("../../view/evaluate/text.ts")).evaluationText(result),
    page: async () => (await import("../../view/evaluate/page.tsx")).evaluationPage(result),
  });
}

export function define(command: Command): void {
  command
    .description("Score forecasts by walking forward through a history")
    .argument("[history...]", "files, folders, state folders, or - for standard input")
    .option(
      "--model <names>",
      "boosted (default), forest, lda, elda, qda, logistic or last; several make a sweep",
      listFlag,
    )
    .option(
      "--from <when>",
      "score from these seconds on the history's clock, this date, or this long after its " +
        "beginning, such as 14d (default: the middle job)",
    )
    .option("--window <times>", "refit daily on this much of the past, such as 1d,10d", (text) =>
      listFlag(text).map(durationFlag),
    )
    .option("--features <sets>", "static, load or record, joined by +; several sweep", listFlag)
    .option(
      "--wrong-stops <share>",
      "the share of jobs that stop and grace may stop wrongly (default: 0.01)",
      numberFlag(0, 1),
    )
    .option("--unguarded", "let the model speak alone, even where the simple rule does better")
    .option("--forecasts <file>", "write each scored attempt's forecasts, as .csv or .parquet");
  command.addOption(seedOption()).addOption(jsonOption()).addOption(htmlOption());
  addHistoryFlags(command).action(act);
  examples(command, [
    "forestall evaluate sacct.txt.gz --html evaluation.html",
    "forestall evaluate google-2011/ --from 14d --forecasts forecasts.csv",
    "forestall evaluate sacct.txt.gz --model lda,elda,qda,logistic --window 1d,5d,10d",
  ]);
}

import { InvalidArgumentError, Option } from "commander";
import type { BudgetLimit } from "../commands/policies.ts";
import { parseDuration } from "../commands/vocabulary.ts";

function parseBudget(text: string): BudgetLimit {
  const percent = /^\s*(\d+(?:\.\d*)?|\.\d+)\s*%\s*$/.exec(text);
  if (percent) return { share: Number(percent[1]) / 100 };
  try {
    return { cpuSeconds: text.trim() === "0" ? 0 : parseDuration(text) };
  } catch {
    throw new InvalidArgumentError("Give CPU time, such as 500h, or a share, such as 10%.");
  }
}

/** Gives `flags.budget`. */
export const budgetOption = (): Option =>
  new Option(
    "--budget <amount>",
    "the most that retries and replicas may add: CPU time (500h), or a share of the rest (10%)",
  ).argParser(parseBudget);

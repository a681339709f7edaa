import { type Command, InvalidArgumentError, Option } from "commander";
import type { HistoryOptions } from "../commands/load-history.ts";
import { plain } from "../view/terminal.ts";
import { listFlag } from "./flags.ts";
import { Progress } from "./progress.ts";

export type HistoryFlags = Omit<HistoryOptions, "onProgress" | "onWarning" | "on"> & {
  on?: string;
};

type Pairs = Record<string, string>;

function pairsFlag(text: string, earlier: Pairs | undefined): Pairs {
  const pairs = listFlag(text).map((pair) => {
    const match = /^([^=]*)=(.+)$/s.exec(pair);
    if (!match) throw new InvalidArgumentError("Write it as name=value,name=value.");
    return [match[1].trim(), match[2].trim()];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

/** The flags that say how to read a history. A command's own `--on` or `--since` stands. */
export function addHistoryFlags(command: Command, without: readonly string[] = []): Command {
  const options = [
    new Option("--on <system>", "ask Slurm's accounting for the history").choices(["slurm"]),
    new Option("--since <when>", "only from this date, or this long ago, such as 30d"),
    new Option("--all-users", "with --on slurm, everyone's jobs and not only yours"),
    new Option("--anonymize", "replace every name, so that the result can be passed on"),
    new Option(
      "--format <name>",
      "sacct, sacct-json, swf, google-2011, google-2019, nextflow, kubernetes or table",
    ),
    new Option("--zone <name>", "the zone of times that name none (default: UTC)"),
    new Option("--date-order <order>", "how to read 01/02/2024").choices(["dmy", "mdy"]),
    new Option("--columns <names>", "the columns of a file with no header").argParser(listFlag),
    new Option("--map <pairs>", "your columns: job=id,memory_bytes=mem:M").argParser(pairsFlag),
    new Option("--outcomes <pairs>", "your endings: ok=completed,*=failed").argParser(pairsFlag),
  ];
  for (const option of options) {
    if (without.includes(String(option.long))) continue;
    if (command.options.some((own) => own.long === option.long)) continue;
    command.addOption(option.helpGroup("Reading a history:"));
  }
  return command;
}

/** The options that the flags give, with progress and warnings on standard error. */
export function historyOptions(flags: HistoryFlags): HistoryOptions {
  const { since, allUsers, anonymize, format, zone, dateOrder, columns, map, outcomes } = flags;
  const progress = new Progress();
  return {
    ...{ since, allUsers, anonymize, format, zone, dateOrder, columns, map, outcomes },
    on: flags.on === "slurm" ? "slurm" : undefined,
    onProgress: (line) => (line === "" ? progress.clear() : progress.show(line)),
    onWarning: (line) => console.error(plain(line)),
  };
}

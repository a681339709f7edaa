import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration, parseSize } from "../commands/vocabulary.ts";

/** Makes a parser's complaint name the flag that it was about. */
function flagParser<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

const sizeFlag: (text: string) => number = flagParser(parseSize);
export const durationFlag: (text: string) => number = flagParser(parseDuration);

export function numberFlag(least: number, most: number = Infinity): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (Number.isFinite(value) && value >= least && value <= most) return value;
    const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a number, ${range}.`);
  };
}

export function countFlag(least: number, most: number = Infinity): (text: string) => number {
  return (text) => {
    const value = numberFlag(least, most)(text);
    if (!Number.isInteger(value)) throw new InvalidArgumentError("Give a whole number.");
    return value;
  };
}

export const listFlag = (text: string): string[] => text.split(",").map((item) => item.trim());

export function examples(command: Command, lines: readonly string[]): Command {
  return command.addHelpText(
    "after",
    `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`,
  );
}

export const stateOption = (): Option =>
  new Option("--state <dir>", "the folder of the journal and logs").default(".forestall");
export const seedOption = (): Option =>
  new Option("--seed <n>", "fixes what is random").argParser(countFlag(0)).default(1);
export const jsonOption = (): Option => new Option("--json", "print the result alone, as JSON");
export const htmlOption = (): Option => new Option("--html <file>", "write a self-contained page");
export const attemptsOption = (): Option =>
  new Option("--attempts <file>", "write the attempts table, as .csv or .parquet");

/** Gives `flags.set`, which policies get as their `parameters`. */
export const setOption = (): Option =>
  new Option("--set <name=value>", "a parameter of a policy; may be repeated").argParser(
    (text: string, earlier: Record<string, string> | undefined) => {
      const match = /^([^=]+)=(.*)$/s.exec(text);
      if (!match) throw new InvalidArgumentError("Write it as name=value.");
      return { ...earlier, [match[1]]: match[2] };
    },
  );

export interface CapacityFlags {
  cpus?: number;
  /** Bytes. */
  memory?: number;
  gpus?: number;
  cluster?: string;
}

export function addCapacityFlags(command: Command): Command {
  return command
    .option("--cpus <n>", "how many CPUs there are", numberFlag(0.001))
    .option("--memory <size>", "how much memory there is, such as 64G", sizeFlag)
    .option("--gpus <n>", "how many GPUs there are", countFlag(0))
    .option("--cluster <file>", "a file that describes nodes and partitions");
}

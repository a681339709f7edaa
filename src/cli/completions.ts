import type { Command } from "commander";
import { plain } from "../view/terminal.ts";
import { buildProgram } from "./program.ts";

const TAKES_JOBS: readonly string[] = ["logs", "why", "retry", "cancel"];
const MOST_OFFERED = 200;

/** The words that could finish the last of `words`. None means that a file belongs there. */
export async function completions(words: readonly string[]): Promise<string[]> {
  const typed = words[words.length - 1];
  const program = await buildProgram([words[0]]);
  const command = program.commands.find((candidate) => candidate.name() === words[0]);
  const offers =
    words.length > 1 && command !== undefined
      ? await offersWithin(command, words)
      : program.commands.map((candidate) => candidate.name());
  return offers
    .filter((word) => word.startsWith(typed) && word === plain(word))
    .slice(0, MOST_OFFERED);
}

async function offersWithin(
  command: Command,
  words: readonly string[],
): Promise<readonly string[]> {
  const [before, typed] = words.slice(-2);
  const flag = command.options.find(({ long, required }) => long === before && required);
  if (flag !== undefined) return flag.argChoices ?? namesFor(flag.name(), typed);
  if (typed.startsWith("-")) {
    return command
      .createHelp()
      .visibleOptions(command)
      .flatMap(({ long }) => long ?? []);
  }
  if (!TAKES_JOBS.includes(command.name())) return command.registeredArguments[0]?.argChoices ?? [];

  const { status } = await import("../commands/status/index.ts");
  const given = (name: string): string | undefined =>
    words.includes(name) ? words[words.indexOf(name) + 1] : undefined;
  const { jobs } = await status({ state: given("--state"), batch: given("--batch") });
  return jobs.map(({ job }) => job);
}

/** The names of policies and models, also after a comma or a plus. */
async function namesFor(flag: string, typed: string): Promise<string[]> {
  const { NAMES } = await import("../commands/names.ts");
  const earlier = typed.replace(/[^,+]*$/, "");
  return Object.hasOwn(NAMES, flag) ? NAMES[flag].map((name) => earlier + name) : [];
}

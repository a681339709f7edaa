import { readFileSync } from "node:fs";
import { Command } from "commander";
import { examples } from "./flags.ts";

/** Each has a file in commands/ that exports `define`. */
const COMMAND_NAMES: readonly string[] = [
  "run",
  "status",
  "logs",
  "why",
  "add",
  "retry",
  "pause",
  "cancel",
  "report",
  "predict",
  "evaluate",
  "replay",
  "train",
  "watch",
  "serve",
  "completion",
];

/** The command line. When `wanted` names a command, only that one is loaded. */
export async function buildProgram(wanted?: string): Promise<Command> {
  const manifest = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  const program = new Command("forestall")
    .description("A batch scheduler that learns which jobs will fail, and applies the remedy.")
    .version(JSON.parse(manifest).version)
    .showHelpAfterError("(add --help for the flags and examples)")
    .exitOverride();
  examples(program, ["forestall run jobs.yaml", "forestall report --on slurm --since 30d"]);

  const names = wanted !== undefined && COMMAND_NAMES.includes(wanted) ? [wanted] : COMMAND_NAMES;
  const modules: { define(command: Command): void }[] = await Promise.all(
    names.map((name) => import(`./commands/${name}.js`)),
  );
  for (const [index, module] of modules.entries()) module.define(program.command(names[index]));
  return program;
}

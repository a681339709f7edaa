import { readFileSync } from "node:fs";
import { Command } from "commander";
import { examples } from "./flags.ts";

/** Each has a file in commands/ that exports `define`. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  "Run a batch:": {
    run: "Run a batch to its end, or resume it",
    predict: "Say what is likely to go wrong, before you run",
    status: "Show how a batch stands",
    logs: "Print what a job wrote",
    why: "Show what happened to a job, and why",
    serve: "Show a live dashboard",
  },
  "Steer it:": {
    add: "Add jobs to the running batch",
    retry: "Run failed jobs again",
    pause: "Start no more jobs for now",
    cancel: "Cancel some jobs, or all",
  },
  "Learn from a cluster's history:": {
    report: "Show where compute was lost, and what to change",
    replay: "Show what other policies would have done",
    evaluate: "Score the forecasts by walking through history",
    train: "Train a scheduling agent",
    watch: "Follow a Slurm cluster's jobs, and advise",
  },
  "Set up:": { completion: "Print a shell's completion script" },
};

/** The command line. Only the commands that are `wanted` get their flags, so that it starts fast. */
export async function buildProgram(wanted: readonly string[]): Promise<Command> {
  const manifest = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  const program = new Command("forestall")
    .description("A batch scheduler that learns which jobs will fail, and applies the remedy.")
    .version(JSON.parse(manifest).version)
    .showHelpAfterError("(add --help for the flags and examples)")
    .exitOverride();
  examples(program, ["forestall run jobs.yaml", "forestall report --on slurm --since 30d"]);

  for (const [group, summaries] of Object.entries(COMMANDS)) {
    program.commandsGroup(group);
    for (const [name, summary] of Object.entries(summaries)) {
      const command = program.command(name).summary(summary);
      if (wanted.includes(name)) (await import(`./commands/${name}.js`)).define(command);
    }
  }
  return program.helpCommand("help [command]", "Show a command's flags and examples");
}

import { type Command, Option } from "commander";
import type { RunOptions } from "../../commands/run/index.ts";
import { shellWord } from "../../view/terminal.ts";
import { batchPage } from "../batch-flags.ts";
import { budgetOption } from "../budget-flag.ts";
import {
  addCapacityFlags,
  attemptsOption,
  type CapacityFlags,
  examples,
  htmlOption,
  jsonOption,
  seedOption,
  setOption,
  stateOption,
} from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import {
  addKubernetesFlags,
  type KubernetesFlags,
  kubernetesOptions,
} from "../kubernetes-flags.ts";
import { emit, type OutputFlags } from "../output.ts";
import { Progress } from "../progress.ts";
import { hooksForSignals } from "../run-signals.ts";
import { addServeFlags, dashboardFor, type ServeFlags } from "../serve-flags.ts";
import { addSlurmFlags, handOverToSlurm, type SlurmFlags, slurmOptions } from "../slurm-flags.ts";

type PassedOn =
  | "state"
  | "schedule"
  | "agent"
  | "remedy"
  | "model"
  | "budget"
  | "seed"
  | "attempts"
  | "waitForLock";

interface RunFlags
  extends CapacityFlags,
    OutputFlags,
    ServeFlags,
    SlurmFlags,
    KubernetesFlags,
    Omit<HistoryFlags, "on">,
    Pick<RunOptions, PassedOn> {
  on?: "local" | "slurm" | "kubernetes";
  history?: string[];
  set?: Record<string, string>;
}

export function define(command: Command): void {
  command
    .description("Run a batch to its end. Running it again resumes.")
    .argument("[jobs]", "a jobs file, a list of commands, a Slurm script, or - for standard input")
    .argument("[arguments...]", "a Slurm script's own arguments")
    .addOption(
      new Option(
        "--on <system>",
        "where to run (default: local, or slurm for a Slurm script)",
      ).choices(["local", "slurm", "kubernetes"]),
    )
    .addOption(stateOption());
  addCapacityFlags(command)
    .option("--schedule <name>", "who starts next: a name or a file of your own")
    .option("--agent <file>", "a trained agent, for --schedule agent")
    .option("--remedy <names>", "what follows a failure; join several with + (default: adaptive)")
    .option("--model <name>", "the forecasting model (default: boosted)")
    .addOption(setOption())
    .addOption(budgetOption())
    .option("--history <files...>", "more history to learn from")
    .addOption(seedOption())
    .addOption(attemptsOption())
    .addOption(jsonOption())
    .addOption(htmlOption())
    .addOption(new Option("--wait-for-lock").hideHelp());
  addServeFlags(command);
  addSlurmFlags(command.optionsGroup("On Slurm:"));
  addKubernetesFlags(command.optionsGroup("On Kubernetes:"));
  addHistoryFlags(command, ["--anonymize", "--all-users"]).action(runBatch);
  examples(command, [
    "forestall run jobs.yaml",
    "forestall run commands.txt --cpus 8 --memory 32G",
    `printf 'gzip %s\\n' *.csv | forestall run -`,
    "forestall run job.sbatch --detach",
    "forestall run jobs.yaml --on kubernetes --image python:3.13 --volume data:/data",
  ]);
}

async function runBatch(
  path: string | undefined,
  scriptArguments: string[],
  flags: RunFlags,
  command: Command,
): Promise<void> {
  if (path === undefined && process.stdin.isTTY)
    command.error("Name a jobs file, or pipe commands in.");
  const jobs = path ?? "-";
  const [{ defaultBackend, run }, { statusText }, { hooksForDisplay }] = await Promise.all([
    import("../../commands/run/index.ts"),
    import("../../view/status.ts"),
    import("../run-display.ts"),
  ]);
  const on = flags.on ?? (await defaultBackend(jobs));
  const options: RunOptions = {
    ...flags,
    ...{ jobs, on, scriptArguments },
    memoryBytes: flags.memory,
    parameters: flags.set,
    historyOptions: historyOptions({ ...flags, on: undefined }),
    slurm: slurmOptions(flags, on),
    kubernetes: kubernetesOptions(flags, on),
    serve: undefined,
  };
  if (await handOverToSlurm(options, flags)) return;

  const progress = new Progress();
  const status = await run({
    ...options,
    serve: dashboardFor(flags, (line) => progress.say(line)),
    ...hooksForDisplay(progress),
    ...hooksForSignals(on === "local", progress),
  }).finally(() => progress.clear());

  const rerun = ["forestall", ...process.argv.slice(2)].map(shellWord).join(" ");
  await emit(status, flags, {
    text: () => `\n${statusText(status, rerun)}`,
    page: () => batchPage(status),
  });
  process.exitCode = status.isComplete ? 0 : 1;
}

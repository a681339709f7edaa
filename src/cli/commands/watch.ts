import { type Command, InvalidArgumentError, Option } from "commander";
import type { WatchOptions } from "../../commands/watch/index.ts";
import { plain } from "../../view/terminal.ts";
import {
  countFlag,
  durationFlag,
  examples,
  listFlag,
  numberFlag,
  seedOption,
  setOption,
  stateOption,
} from "../flags.ts";
import { addHistoryFlags, type HistoryFlags, historyOptions } from "../history-flags.ts";
import { emit } from "../output.ts";
import { addServeFlags, dashboardFor, type ServeFlags } from "../serve-flags.ts";

type PassedOn =
  "once" | "history" | "model" | "remedy" | "seed" | "risk" | "act" | "exempt" | "offSwitch";

interface WatchFlags extends HistoryFlags, ServeFlags, Pick<WatchOptions, PassedOn> {
  state: string;
  json?: boolean;
  interval?: number;
  warning?: number;
  cap?: Record<string, number>;
  set?: Record<string, string>;
  metrics?: string;
  metricsPort?: number;
}

const LONGEST_INTERVAL_SECONDS = 3600;

const gathered = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...listFlag(text),
];

function capsFlag(
  text: string,
  earlier: Record<string, number> | undefined,
): Record<string, number> {
  const pairs = listFlag(text).map((pair) => {
    const [, action, most] = /^(\w+)=(\d+)$/.exec(pair) ?? [];
    if (most === undefined)
      throw new InvalidArgumentError("Write it as requeue=20,drain=1,stop=5.");
    return [action, Number(most)];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function intervalFlag(text: string): number {
  const seconds = durationFlag(text);
  if (seconds >= 1 && seconds <= LONGEST_INTERVAL_SECONDS) return seconds;
  throw new InvalidArgumentError("Give a time from 1s to 1h.");
}

async function act(flags: WatchFlags): Promise<void> {
  const [{ watch }, view, { WatchMetrics }, outlets] = await Promise.all([
    import("../../commands/watch/index.ts"),
    import("../../view/watch.ts"),
    import("../../view/watch-metrics.ts"),
    import("../metrics-outlets.ts"),
  ]);
  const say = (line: string): void => console.error(plain(line));
  const metrics = new WatchMetrics();
  const ending = new AbortController();
  const server =
    flags.metricsPort === undefined
      ? undefined
      : await outlets.serveMetrics(metrics, flags.metricsPort, flags.state, say);
  const result = await watch({
    ...flags,
    ...{ intervalSeconds: flags.interval, warningSeconds: flags.warning },
    ...{ caps: flags.cap, parameters: flags.set, signal: ending.signal },
    historyOptions: historyOptions({ ...flags, on: undefined, since: undefined }),
    serve: dashboardFor(flags, say),
    onNotice: say,
    onFinding(finding) {
      metrics.count(finding);
      if (!flags.json) console.log(view.findingLine(finding));
      else if (!flags.once) console.log(JSON.stringify(finding));
    },
    async onRound(summary) {
      metrics.update(summary);
      if (flags.metrics !== undefined) await outlets.writeMetrics(metrics, flags.metrics);
    },
    // From here a signal lets an action finish. A second one ends the process at once.
    onReady() {
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => ending.abort());
    },
  }).finally(() => server?.close().closeAllConnections());
  if (flags.once || !flags.json)
    await emit(result, flags, { text: () => view.watchSummaryText(result) });
}

export function define(command: Command): void {
  command
    .description("Follow every job on a Slurm cluster, and advise. It acts only with --act.")
    .addOption(
      new Option("--on <system>", "the cluster to follow").choices(["slurm"]).default("slurm"),
    )
    .option("--once", "look once, report on the last hour, and end")
    .option("--interval <time>", "the time between looks (default: 30s)", intervalFlag)
    .option(
      "--risk <chance>",
      "report new jobs this likely to fail (default: 0.8)",
      numberFlag(0, 1),
    )
    .option("--json", "print each finding as a line of JSON; with --once, the whole result")
    .option("--metrics <file>", "keep Prometheus metrics in this file")
    .option("--metrics-port <n>", "serve them on loopback, under a token", countFlag(0, 65_535));
  addServeFlags(command)
    .optionsGroup("Acting:")
    .option("--act <actions>", "carry out some of requeue,drain,stop", gathered)
    .option("--cap <pairs>", "the most in an hour (default: requeue=20,drain=1,stop=5)", capsFlag)
    .option(
      "--exempt <pairs>",
      "leave alone: user=, account=, partition=, name= or node=, with *",
      gathered,
    )
    .option("--warning <time>", "from a job's warning to its stop (default: 15m)", durationFlag)
    .option(
      "--off-switch <file>",
      "do nothing while this exists (default: off, in the state folder)",
    )
    .optionsGroup("Learning:")
    .addOption(stateOption())
    .option("--since <when>", "how much accounting to learn from at the start (default: 7d)")
    .option("--history <files...>", "more history to learn from")
    .option("--model <name>", "the forecasting model (default: boosted)")
    .option("--remedy <names>", "what decides (default: adaptive+stop)")
    .addOption(setOption())
    .addOption(seedOption());
  addHistoryFlags(command, ["--all-users", "--anonymize"]).action(act);
  examples(command, [
    "forestall watch --on slurm --once",
    "forestall watch --on slurm --metrics /var/lib/node_exporter/forestall.prom",
    "forestall watch --on slurm --act requeue,drain --cap requeue=50 --exempt partition=debug",
  ]);
}

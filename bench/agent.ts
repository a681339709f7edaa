// Trains agents through the command line, and scores them on jobs that training never saw.
// Arguments: `deeprm` or `logs` (both by default), CPU minutes for each agent (1), seeds (1,2,3).
import { deepRmWorkload, saveAttempts } from "../dist/commands/index.js";
import { table } from "../dist/view/terminal.js";
import { outPath, sharedPath, timeForestall } from "./measure.ts";

const [part, cpuMinutes = "1", seeds = "1,2,3"] = process.argv.slice(2);
const SEEDS = seeds.split(",").map(Number);
const UNSEEN_SEED = 1000;

const call = (...args: string[]) => JSON.parse(timeForestall([...args, "--json"]).stdout);

function train(name: string, seed: number, args: string[], budget = ["--cpu-minutes", cpuMinutes]) {
  const out = outPath(`agent-${name}-${seed}.json`);
  return call("train", ...args, ...budget, "--seed", String(seed), "--out", out, "--fresh");
}

const replay = (agent: string, schedules: string, args: string[]) =>
  call("replay", ...args, "--schedule", schedules, "--agent", agent).policies;

async function deepRm(): Promise<void> {
  const capacity = ["--cpus", "10", "--memory", "10G"];
  const lines: string[][] = [];
  for (const rate of [0.7, 0.5]) {
    const [seen, unseen] = ["seen", "unseen"].map((name) => outPath(`deeprm-${rate}-${name}.csv`));
    await saveAttempts(deepRmWorkload({ rate, episodes: 200, seed: UNSEEN_SEED }), unseen);
    for (const seed of SEEDS) {
      await saveAttempts(deepRmWorkload({ rate, seed }), seen);
      const { out, cpuSeconds, steps } = train(`deeprm-${rate}`, seed, [seen, ...capacity]);
      const [agent, sjf] = replay(out, "agent,sjf", [unseen, ...capacity]);
      const scores = [agent.meanSlowdown, sjf.meanSlowdown, agent.meanSlowdown / sjf.meanSlowdown];
      lines.push(
        [rate, seed, cpuSeconds.toFixed(0), steps, ...scores.map((score) => score.toFixed(3))].map(
          String,
        ),
      );
      console.error(lines.at(-1)?.join(" "));
    }
  }
  console.log("Mean slowdown on 200 unseen episodes of DeepRM's workload");
  console.log(table(["Rate", "Seed", "CPU seconds", "Steps", "Agent", "sjf", "Ratio"], lines));
}

function logs(): void {
  const lines: string[][] = [];
  for (const name of ["KTH", "CTC"]) {
    const log = sharedPath(`schedules/${name}-SP2.swf.gz`);
    const [firstHalf, secondHalf] = ["--to", "--from"].map((flag) => [log, flag, "50%"]);
    const untrained = train(name, 0, firstHalf, ["--steps", "1"]);
    const [easy, forecast, start] = replay(untrained.out, "easy,forecast,agent", secondHalf);
    const add = (
      label: string,
      { meanBoundedSlowdown: slowdown, longestWaitSeconds: longest }: typeof easy,
    ): void => {
      const scores = [
        slowdown,
        slowdown / easy.meanBoundedSlowdown,
        longest / 3600,
        longest / easy.longestWaitSeconds,
      ];
      lines.push([name, label, ...scores.map((score) => score.toFixed(2))]);
      console.error(lines.at(-1)?.join(" "));
    };
    add("easy", easy);
    add("forecast", forecast);
    add("agent, untrained", start);
    for (const seed of SEEDS) {
      const { out, keptAtSteps } = train(name, seed, firstHalf);
      add(`agent, seed ${seed}, step ${keptAtSteps}`, replay(out, "agent", secondHalf)[0]);
    }
  }
  console.log("The second half of each log, after training on the first");
  console.log(
    table(
      ["Log", "Schedule", "Bounded slowdown", "Of EASY's", "Longest wait, h", "Of EASY's"],
      lines,
      2,
    ),
  );
}

if (part !== "logs") await deepRm();
if (part !== "deeprm") logs();

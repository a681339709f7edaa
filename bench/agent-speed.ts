// Times training against the same agent in PyTorch, and times one decision.
// Ours pays for the real engine at every step. The peer is handed recorded steps for nothing.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import {
  deepRmWorkload,
  type History,
  loadHistory,
  openEnvironment,
} from "../dist/commands/index.js";
import { Budget } from "../dist/commands/train/budget.js";
import { PRESETS } from "../dist/commands/train/presets.js";
import { Random } from "../dist/core/random.js";
import { Practice } from "../dist/learn/reinforcement/practice.js";
import { FORBIDDEN } from "../dist/learn/reinforcement/task.js";
import { formatCount, table } from "../dist/view/terminal.js";
import { outPath, peerPython, sharedPath } from "./measure.ts";

const SECONDS = 3;
const RECORDED_STEPS = 10_000;
const { learning } = PRESETS.default;

/** By processor time, as the peer is on one thread, so that a busy machine favours neither. */
function perSecond(work: () => number): number {
  const budget = new Budget({});
  let done = 0;
  while (budget.cpuSeconds < SECONDS) for (let turn = 0; turn < 100; turn++) done += work();
  return done / budget.cpuSeconds;
}

async function compare(name: string, history: History): Promise<string[]> {
  const environment = await openEnvironment({ history });
  const { width, mostActions } = environment.shape;
  const practice = new Practice(environment, "sac", learning, new Random(1));
  while (practice.steps < 4 * learning.warmUpSteps) practice.advance();
  const ours = perSecond(() => {
    practice.advance();
    return learning.stepsPerUpdate;
  });

  const { actor } = practice.learner;
  let choice = environment.reset();
  const act = () => {
    const step = environment.step(actor.best(choice));
    choice = step.observation ?? environment.reset();
    return step;
  };
  const decisions = perSecond(() => act() && 1);

  const columns = mostActions * (width + 1) + 3;
  const recording = new Float32Array(RECORDED_STEPS * columns);
  for (let step = 0; step < RECORDED_STEPS; step++) {
    const prior = choice.prior.slice().fill(FORBIDDEN, choice.actions);
    const seen = [...choice.features, ...prior, choice.actions];
    const { reward, discount } = act();
    recording.set([...seen, reward, discount], step * columns);
  }
  const path = outPath("agent-steps");
  writeFileSync(path, recording);
  const script = fileURLToPath(new URL("agent/peer.py", import.meta.url));
  const peers = [...new Set([1, availableParallelism()])].map((threads) => {
    const settings = JSON.stringify({ ...learning, width, mostActions, threads, seconds: SECONDS });
    return Number(execFileSync(peerPython(), [script, path, settings], { encoding: "utf8" }));
  });
  const peer = Math.max(...peers);
  return [
    name,
    formatCount(ours),
    formatCount(peer),
    (ours / peer).toFixed(1),
    (1e6 / decisions).toFixed(1),
  ];
}

const { history } = await loadHistory([sharedPath("schedules/CTC-SP2.swf.gz")]);
const lines = [await compare("DeepRM", deepRmWorkload()), await compare("CTC", history)];
console.log(
  table(["Workload", "Steps a second", "PyTorch's", "Times as fast", "µs a decision"], lines),
);
console.log("Ours is on one thread, and PyTorch on one or all, whichever is faster.");
console.log("A decision is timed with all that the engine and the forecasts do before the next.");

import { statSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import { chooseName } from "../../core/suggest.ts";
import { LEARNERS, type LearnerName } from "../../learn/reinforcement/practice.ts";
import { agentSchedule } from "../../schedule/agent/agent.ts";
import { SCHEDULES } from "../../schedule/schedules.ts";
import { AGENT_FILE } from "./agent-file.ts";
import { Budget, type BudgetOptions } from "./budget.ts";
import { CHECKPOINT_FILE, checkpointFor, checkpointPath } from "./checkpoint.ts";
import { type GroundOptions, groundOf } from "./ground.ts";
import type { CurvePoint, HeldOutScore, TrainResult } from "./result.ts";
import { isStored, store } from "./stored.ts";
import { Trainer } from "./trainer.ts";

/** The budget, an interruption and the progress line are attended to this often. */
const SPELL_MS = 50;
/** A slowdown must be no more than this share of another to beat it. */
const BEATING_SHARE = 0.99;

export interface TrainProgress {
  /** How much of the budget is spent, from 0 to 1. */
  readonly share: number;
  readonly steps: number;
  readonly latest: CurvePoint;
  readonly best: CurvePoint;
  readonly rivals: readonly HeldOutScore[];
}

export interface TrainOptions extends GroundOptions, BudgetOptions {
  /** The agent's file. Its checkpoint goes beside it. */
  readonly out: string;
  /** `sac`, `reinforce` or `a2c`. */
  readonly learner?: string;
  /** By default a checkpoint of the same task is resumed. True insists on one; false ignores it. */
  readonly resume?: boolean;
  /** Ends training early. What was learned is kept. */
  readonly signal?: AbortSignal;
  readonly onTraining?: (progress: TrainProgress) => void;
}

async function checkOut(out: string): Promise<void> {
  if (out === "" || !statSync(dirname(out), { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--out ${out}: name a file in a folder that exists.`);
  }
  const about = statSync(out, { throwIfNoEntry: false });
  if (!about || (about.isFile() && about.size === 0) || (await isStored(AGENT_FILE, out))) return;
  throw new InputError(`--out ${out}: that exists and is not an agent. Choose another name.`);
}

/** Trains a scheduling agent, and leaves in `out` the one that did best on the held-out jobs. */
export async function train(options: TrainOptions): Promise<TrainResult> {
  const { out, resume, signal, seed = 1 } = options;
  const learner = chooseName(
    "learner",
    options.learner ?? "sac",
    Object.keys(LEARNERS) as LearnerName[],
  );
  const budget = new Budget(options);
  await checkOut(out);
  const ground = await groundOf(options);
  const trainer = new Trainer(ground, learner, seed);
  const { heldOut } = trainer;
  const checkpoint =
    resume === false ? undefined : await checkpointFor(out, trainer.task, resume === true);
  const rivals = ["sjf", "forecast", "easy"].map((schedule) => ({
    schedule,
    ...heldOut.score(SCHEDULES[schedule]),
  }));
  if (checkpoint) trainer.resume(checkpoint);
  else trainer.trial(0);

  const { steps: firstStep, cpuSeconds: earlierCpuSeconds } =
    trainer.curve[trainer.curve.length - 1];
  const tryAndSave = async (): Promise<void> => {
    trainer.trial(earlierCpuSeconds + budget.cpuSeconds);
    await store(CHECKPOINT_FILE, checkpointPath(out), trainer.checkpoint);
    await store(AGENT_FILE, out, trainer.bestAgent);
  };
  for (let isOver = false; !isOver; ) {
    const until = performance.now() + SPELL_MS;
    const lastStep = firstStep + budget.steps;
    do trainer.advance();
    while (performance.now() < until && trainer.steps < lastStep && !trainer.isTrialDue);
    await breathe();
    const { steps, curve, best } = trainer;
    const share = Math.min(1, budget.shareSpent(steps - firstStep));
    options.onTraining?.({ share, steps, latest: curve[curve.length - 1], best, rivals });
    isOver = share === 1 || signal?.aborted === true;
    if (isOver || trainer.isTrialDue) await tryAndSave();
  }

  const agent = { schedule: "agent", ...heldOut.score(agentSchedule(trainer.bestAgent)) };
  const [sjf, forecast] = rivals.map(
    (rival) => agent.meanBoundedSlowdown <= BEATING_SHARE * rival.meanBoundedSlowdown,
  );
  return {
    ...{ out, learner, preset: ground.preset, seed },
    trainingJobs: heldOut.training.jobs,
    heldOutJobs: heldOut.jobs,
    steps: trainer.steps,
    resumedAtSteps: firstStep,
    seconds: budget.seconds,
    cpuSeconds: budget.cpuSeconds,
    wasInterrupted: signal?.aborted === true,
    keptAtSteps: trainer.best.steps,
    heldOut: [agent, ...rivals],
    beats: { sjf, forecast },
    curve: trainer.curve,
    reading: ground.reading,
  };
}

import type { LearnerSettings } from "../../learn/reinforcement/learner.ts";
import type { SightName } from "../../schedule/agent/agent.ts";
import type { Scales } from "../../schedule/agent/sight.ts";
import { LONGEST_STEPS } from "../../schedule/agent/slots.ts";

export interface Preset {
  readonly sight: SightName;
  readonly draws: boolean;
  /** A cost this far ahead counts 1/e as much as one now. */
  horizonSeconds(scales: Scales): number;
  readonly learning: LearnerSettings;
}

const PAPER_DISCOUNT = 0.99;

export const PRESETS: Readonly<Record<"default" | "paper", Preset>> = {
  default: {
    sight: "shortlist",
    draws: false,
    horizonSeconds: ({ runSeconds }) => 16 * runSeconds,
    learning: {
      hidden: [32, 32],
      learningRate: 0.002,
      coolingSteps: 300_000,
      batchSize: 64,
      memorySteps: 100_000,
      returnSteps: 8,
      warmUpSteps: 5000,
      stepsPerUpdate: 16,
      entropyShares: [0.4, 0.1],
      firstTemperature: 0.01,
      temperatureRate: 0.01,
      leastTemperature: 0.08,
      targetShare: 0.1,
      targetEvery: 8,
    },
  },
  /** Table 2 of Sheibanirad and Ashtiani, 2024. It does not give the network's size. */
  paper: {
    sight: "slots",
    draws: true,
    horizonSeconds: ({ longestSeconds }) =>
      longestSeconds / LONGEST_STEPS / -Math.log(PAPER_DISCOUNT),
    learning: {
      hidden: [64],
      weightDeviation: Math.sqrt(0.1),
      learningRate: 0.01,
      coolingSteps: Infinity,
      batchSize: 64,
      memorySteps: 100_000,
      returnSteps: 1,
      warmUpSteps: 80_000,
      stepsPerUpdate: 4,
      entropyShares: [0.98, 0.98],
      firstTemperature: 1,
      temperatureRate: 0.003,
      leastTemperature: 0,
      targetShare: 1,
      targetEvery: 250,
    },
  },
};

export type PresetName = keyof typeof PRESETS;

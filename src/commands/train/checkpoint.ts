import { existsSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../../core/errors.ts";
import type { CurvePoint } from "./result.ts";
import { floats, restore, type StoredKind } from "./stored.ts";

/** All that training needs to go on. The memory of steps is left out: it soon fills again. */
export interface Checkpoint {
  /** A digest of the jobs, the capacity and the settings. */
  readonly task: string;
  readonly state: readonly Float32Array[];
  /** The last point is where training stood. */
  readonly curve: readonly CurvePoint[];
  readonly bestWeights: Float32Array;
}

export const CHECKPOINT_FILE: StoredKind<Checkpoint> = {
  noun: "checkpoint",
  version: 1,
  cure: "Add --fresh to start over.",
  contents: z.strictObject({
    task: z.string(),
    state: z.array(floats).readonly(),
    curve: z
      .array(
        z.strictObject({
          steps: z.int().min(0),
          cpuSeconds: z.number(),
          slowdown: z.number(),
          longestWaitSeconds: z.number(),
          actorLoss: z.number().optional(),
          criticLoss: z.number().optional(),
          entropy: z.number().optional(),
          temperature: z.number().optional(),
        }),
      )
      .min(1)
      .readonly(),
    bestWeights: floats,
  }),
};

export const checkpointPath = (out: string): string => `${out}.checkpoint`;

/** The checkpoint beside `out`, if it is of this task. With `mustResume`, there has to be one. */
export async function checkpointFor(
  out: string,
  task: string,
  mustResume: boolean,
): Promise<Checkpoint | undefined> {
  const path = checkpointPath(out);
  const checkpoint = existsSync(path) ? await restore(CHECKPOINT_FILE, path) : undefined;
  if (checkpoint?.task === task) return checkpoint;
  if (!mustResume) return undefined;
  const fault = checkpoint
    ? "it is of another history, capacity, learner, preset or seed"
    : "there is no such checkpoint";
  throw new InputError(`${path}: ${fault}. Leave out --resume to start over.`);
}

import type { JobId } from "../core/jobs.ts";
import type { PolicyContext, Schedule } from "../core/policies.ts";
import { reason } from "../core/reason.ts";
import { Backfill } from "./backfill.ts";
import { limitOf } from "./passing.ts";

const IN_TURN = reason("in-turn", "it was first in the queue");
const SHORTEST = reason("shortest", "it had the shortest time limit");
const WIDEST = reason("widest", "it asked for the most CPUs");
const BY_LOT = reason("by-lot", "it was drawn by lot");
const PACKS_BEST = reason("packs-best", "it was the best match for what was free");

const asSubmitted = (): number => 0;

/** First come, first served. */
export function fcfs({ view }: PolicyContext): Schedule {
  return new Backfill(view, { reason: IN_TURN, keyOf: asSubmitted, passing: "never" });
}

/** The same, but a job may pass if that does not delay the first in the queue. */
export function easy({ view }: PolicyContext): Schedule {
  return new Backfill(view, { reason: IN_TURN, keyOf: asSubmitted, passing: "harmlessly" });
}

/** EASY in which the shortest jobs are the first to be backfilled. */
export function easyShortestFirst({ view }: PolicyContext): Schedule {
  return new Backfill(view, {
    reason: IN_TURN,
    keyOf: asSubmitted,
    passing: "harmlessly",
    passingKeyOf: (job) => limitOf(view, job),
  });
}

/** Adaptive first come, first served: whatever fits, in order of arrival. */
export function adaptiveFcfs({ view }: PolicyContext): Schedule {
  return new Backfill(view, { reason: IN_TURN, keyOf: asSubmitted, passing: "freely" });
}

/** The shortest job that fits. */
export function shortestFirst({ view }: PolicyContext): Schedule {
  const keyOf = (job: JobId): number => limitOf(view, job);
  return new Backfill(view, { reason: SHORTEST, keyOf, passing: "freely" });
}

/** The widest job that fits. */
export function widestFirst({ view }: PolicyContext): Schedule {
  const keyOf = (job: JobId): number => -view.jobs.cpus[job];
  return new Backfill(view, { reason: WIDEST, keyOf, passing: "freely" });
}

/** A lot decides among the sizes that fit, and another among the jobs of that size. */
export function byLot({ view, random }: PolicyContext): Schedule {
  const draw = (): number => random.next();
  return new Backfill(view, { reason: BY_LOT, keyOf: draw, passing: "freely", preference: draw });
}

/** Tetris: the job whose demand lines up best with what is free, with short jobs favoured. */
export function tetris({ view }: PolicyContext): Schedule {
  const { jobs, cluster } = view;
  const { free, total } = cluster;
  const alignment = (demand: number, free: number, total: number): number =>
    total > 0 && total < Infinity ? (demand * free) / (total * total) : 0;
  const preference = (job: JobId): number =>
    alignment(jobs.cpus[job], free.cpus, total.cpus) +
    alignment(jobs.memoryBytes[job], free.memoryBytes, total.memoryBytes) +
    alignment(jobs.gpus[job], free.gpus, total.gpus);
  const keyOf = (job: JobId): number => limitOf(view, job);
  return new Backfill(view, { reason: PACKS_BEST, keyOf, passing: "freely", preference });
}

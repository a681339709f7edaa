import type { Dictionary } from "./dictionary.ts";
import type { AttemptId, JobId } from "./jobs.ts";
import type { Outcome } from "./outcome.ts";
import type { Observer, View } from "./policies.ts";
import type { Reason } from "./reason.ts";
import type { RunTimes } from "./run-times.ts";

/** A point in a range, given that the true value is known to be above some bound. */
export interface Quantile {
  /** From 0 to 1. */
  readonly quantile: number;
  readonly above?: number;
}

/** What follows from what is known now. Each answer is worked out when it is asked for. */
export interface Forecast {
  /** The chance that the job's next attempt ends in anything but `completed`. */
  failureChance(job: JobId): number;
  /** The same for a running attempt, given its age. */
  failureChanceAtAge(attempt: AttemptId, ageSeconds: number): number;
  /** The part of that chance that is a person's cancel. */
  cancelChanceAtAge(attempt: AttemptId, ageSeconds: number): number;
  /** How it most likely ends, if it does not complete. */
  cause(job: JobId): Outcome;
  /** NaN when nothing is known. */
  runSeconds(job: JobId, point: Quantile): number;
  memoryBytes(job: JobId, point: Quantile): number;
  /** Fills in the chance of each length that the job's next attempt may have. */
  runTimes(job: JobId, times: RunTimes): void;
  /** How many ended attempts of similar jobs stand behind these answers. */
  evidence(job: JobId): number;
  reasons(job: JobId): Reason[];
}

/** A fit that is due. Its result goes back to the engine as a `refitted` event. */
export interface Refit {
  /** Blocks, as a replay may. */
  now(): unknown;
  /** Works off the main thread, as a live run must. */
  inBackground(): Promise<unknown>;
}

/** Learns from the engine's notices. */
export interface Forecaster extends Forecast, Observer {
  /** The engine takes its codes from here, so that they mean the same from one run to the next. */
  readonly labels: Dictionary;
  /** Called by each new engine. Job and attempt handles start over; what was learned is kept. */
  follow(view: View): void;
  /** The engine's caller asks after each round, so this must be cheap. */
  takeRefit?(): Refit | undefined;
  refitted?(model: unknown): void;
}

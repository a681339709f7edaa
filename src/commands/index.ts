/** The library. Each command is a function that takes options and returns a plain result. */
export type { Backend, BackendSettings, Launch, Order } from "../core/backend.ts";
export { InputError, SurroundingsError } from "../core/errors.ts";
export type { History } from "../core/history.ts";
export type { Batch, JobSpec } from "../core/job-spec.ts";
export { jobRequest } from "../core/jobs.ts";
export type { Outcome } from "../core/outcome.ts";
export { parseDuration, parseSize } from "../core/units.ts";
export * from "./evaluate/index.ts";
export type { HistoryOptions, LoadedHistory, Reading } from "./load-history.ts";
export { loadHistory, saveAttempts } from "./load-history.ts";
export { NAMES } from "./names.ts";
export * from "./policy-kit.ts";
export * from "./replay/index.ts";
export * from "./report/index.ts";
export * from "./run/index.ts";
export * from "./status/index.ts";
export * from "./steer/index.ts";

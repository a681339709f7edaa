export type { BatchChoice } from "../ledger/open.ts";
export type { Glance, RunningAttempt, ShownState } from "./glance.ts";
export { type LogSource, type LogsOptions, logs } from "./logs.ts";
export type { Cause, Problem, ProblemKind } from "./problems.ts";
export { type BatchStatus, type JobSummary, type StatusOptions, status } from "./status.ts";
export { type Action, type AttemptAccount, type JobAccount, why } from "./why.ts";

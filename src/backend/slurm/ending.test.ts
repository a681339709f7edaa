import { expect, test } from "vitest";
import type { Launch } from "../../core/backend.ts";
import { type Evidence, judge } from "./ending.ts";
import type { Claim } from "./records.ts";

const launch = { command: { env: {} }, memoryBytes: 0, limitSeconds: 60 } as Launch;
const exit = (status: number) => ({ exit: { status, at: 2 } });
const killed = (cause: string) =>
  `slurmstepd-n1: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 ${cause}***`;
const terminated = { ...exit(0), wasTerminated: true };

test.each<[string, string | undefined, Partial<Claim>, string, string]>([
  ["a script that exits 0 on its time limit's TERM", "TIMEOUT", terminated, "", "timeout"],
  [
    "the same, known only from its log",
    undefined,
    terminated,
    killed("DUE TO TIME LIMIT "),
    "timeout",
  ],
  ["a cancel known only from the log", undefined, terminated, killed(""), "cancelled"],
  [
    "a preemption known only from the log",
    undefined,
    terminated,
    killed("DUE TO PREEMPTION "),
    "preempted",
  ],
  ["a success on a node that Slurm gave up", "NODE_FAIL", exit(0), "", "completed"],
  ["a success that a restarted controller launched again", "FAILED", exit(0), "", "completed"],
  ["a success that a restarted controller queued again", "REQUEUED", exit(0), "", "completed"],
  ["a requeue after a warning", "REQUEUED", { ...terminated, wasWarned: true }, "", "timeout"],
  [
    "a step's memory kill without accounting",
    "COMPLETED",
    exit(0),
    "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.",
    "out-of-memory",
  ],
  ["a failure after a warning", "FAILED", { ...exit(1), wasWarned: true }, "saved", "timeout"],
  ["no trace of an end", undefined, {}, "", "lost"],
  ["a launch that failed", "FAILED", { start: undefined }, "", "node-failure"],
])("%s", (_, state, given, log, outcome) => {
  const start = { at: 1, jobId: "7", nodes: "n1" };
  const claim = {
    start,
    wasWarned: false,
    wasTerminated: false,
    wasRequeued: false,
    length: 1,
    ...given,
  };
  const evidence: Evidence = {
    launch,
    claim,
    state,
    record: undefined,
    isStopping: false,
    nodes: "n1",
    logTail: () => log,
  };
  expect(judge(evidence).outcome).toBe(outcome);
});

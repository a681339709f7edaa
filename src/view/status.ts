import type { BatchStatus, Cause, Glance, Problem } from "../commands/status/index.ts";
import { formatDuration } from "../core/units.ts";
import { nextCommand, typedPath } from "./next-command.ts";
import { shortened } from "./shortened.ts";
import { counted, formatCount, type Paint, paint, plain, table } from "./terminal.ts";

const MOST_PROBLEMS_SHOWN = 8;
const LONGEST_NAME = 60;
const BAR_WIDTH = 24;

const shorten = (text: string, length: number = LONGEST_NAME): string =>
  plain(shortened(text, length));

function countsLine({ total, counts }: Glance): string {
  const others = (["running", "waiting", "failed", "held", "skipped", "cancelled"] as const)
    .filter((state) => counts[state] > 0)
    .map((state) => `, ${formatCount(counts[state])} ${state}`);
  return `${formatCount(counts.completed)} of ${counted(total, "job")} completed${others.join("")}`;
}

function paceOf({ isPaused, secondsLeft }: Glance): string {
  if (isPaused) return "; paused";
  return secondsLeft === undefined ? "" : `; about ${formatDuration(Math.ceil(secondsLeft))} left`;
}

/** The live display of a run. Its first line stands alone in a pipe. */
export function progressText(glance: Glance, hasBar: boolean): string {
  const { total, counts, running } = glance;
  const filled = Math.round(
    BAR_WIDTH * (1 - (counts.waiting + counts.running) / Math.max(1, total)),
  );
  const shown = running.slice(0, 6).map(({ job, attempt, ageSeconds }) => {
    const again = attempt > 1 ? ` (attempt ${attempt})` : "";
    return `  ${formatDuration(Math.floor(ageSeconds)).padStart(6)}  ${shorten(job)}${again}`;
  });
  if (!hasBar) return countsLine(glance) + paceOf(glance);
  return [
    countsLine(glance),
    `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${paceOf(glance).slice(2)}`,
    ...shown,
  ].join("\n");
}

const FIXES: Partial<Record<Cause, string>> = {
  "out-of-memory": "Raise its memory or maxMemory",
  timeout: "Raise its time or maxTime",
  "out-of-gpu-memory": "Make it use less GPU memory, or give it a larger GPU",
};

function headline({ kind, jobCount, ending }: Problem): [Paint, string] {
  const jobs = counted(jobCount, "job");
  switch (kind) {
    case "failed":
      return [
        "red",
        ending === undefined ? `${jobs} could not run` : `${jobs} ${shorten(ending, 300)}`,
      ];
    case "doubted":
      return ["yellow", `${jobs} completed, but the result is in doubt`];
    case "unconfirmed":
      return ["yellow", `${jobs} may still be running`];
    default:
      return [kind === "held" ? "yellow" : "dim", `${jobs} ${kind}`];
  }
}

/** A long name, such as a whole command, is easier to type as its number. */
const handleOf = ({ jobs, jobNumber }: Problem): string =>
  jobs[0].length <= 40 && jobs[0] === plain(jobs[0]) && !jobs[0].startsWith("-")
    ? jobs[0]
    : String(jobNumber);

function adviceFor(problem: Problem, state: string): string | undefined {
  const job = handleOf(problem);
  switch (problem.kind) {
    case "failed": {
      const fix = problem.cause && FIXES[problem.cause];
      const look = nextCommand(state, problem.outputTail.length > 0 && !fix ? "logs" : "why", job);
      return fix ? `${fix}. See: ${look}` : `See: ${look}`;
    }
    case "doubted":
      return `Check its output. To run it afresh: ${nextCommand(state, "retry", job)}`;
    case "unconfirmed":
      return `Once you know that it has ended: ${nextCommand(state, "retry", job, "--force")}`;
    case "cancelled":
      return `To run them after all: ${nextCommand(state, "retry", "--cancelled")}`;
    default:
      return undefined;
  }
}

function problemText(problem: Problem, state: string): string {
  const { jobs, jobCount, reason, outputTail } = problem;
  const more = jobCount > jobs.length ? ` and ${formatCount(jobCount - jobs.length)} more` : "";
  const lines = [
    `${paint(...headline(problem))}: ${jobs.map((job) => shorten(job)).join(", ")}${more}`,
    ...outputTail.map((line) => `${paint("dim", "|")} ${shorten(line, 200)}`),
    reason && `${problem.kind === "failed" ? "Given up" : "Why"}: ${plain(reason)}`,
    adviceFor(problem, state),
  ];
  return lines.filter(Boolean).join("\n  ");
}

const RECOVERIES: Readonly<Record<string, string>> = {
  "out-of-memory": "running out of memory",
  timeout: "running out of time",
  "node-failure": "losing a node",
  preempted: "a preemption",
  failed: "an error",
};

function recoveryLines({ recovered, lostCpuSeconds, usefulCpuSeconds }: BatchStatus): string[] {
  const lines = Object.entries(recovered).map(
    ([outcome, count]) =>
      `${counted(count, "job")} completed on a retry, after ${RECOVERIES[outcome] ?? `being ${outcome}`}.`,
  );
  const all = formatDuration(usefulCpuSeconds + lostCpuSeconds);
  const lost = `Attempts that did not complete took ${formatDuration(lostCpuSeconds)} of the ${all} of CPU time.`;
  return lostCpuSeconds > 0 ? [...lines, lost] : lines;
}

function lastWord(
  { controller, counts, source, state, on }: BatchStatus,
  rerun?: string,
): string | undefined {
  const again =
    rerun ?? nextCommand(state, "run", typedPath(source), ...(on === "local" ? [] : ["--on", on]));
  const hasFailures = counts.failed + counts.held > 0;
  if (controller !== undefined) {
    const retry = hasFailures ? ` After a fix: ${nextCommand(state, "retry")}` : "";
    return `It is running, as process ${controller.pid} on ${plain(controller.host)}.${retry}`;
  }
  if (counts.running > 0)
    return `No controller is following the running jobs. To pick them up: ${again}`;
  if (hasFailures) return `After a fix, this runs only what is left: ${again}`;
  return counts.waiting > 0 ? `To go on: ${again}` : undefined;
}

/** A batch's summary. `rerun` is the command that ran it, where that is known. */
export function statusText(status: BatchStatus, rerun?: string): string {
  const { problems, state, controller, running } = status;
  const name = status.source.endsWith("/-") ? "" : `${plain(typedPath(status.source))}: `;
  const unshown = problems.length - MOST_PROBLEMS_SHOWN;
  const rows = running.map(({ job, attempt, node, ageSeconds }) => [
    shorten(job),
    node ?? "",
    String(attempt),
    formatDuration(ageSeconds),
  ]);
  const head = paint(
    status.isComplete ? "green" : "bold",
    `${name}${countsLine(status)}${controller ? paceOf(status) : ""}.`,
  );
  const parts = [
    [head, ...recoveryLines(status)].join("\n"),
    controller && rows.length > 0 && table(["Running", "Node", "Attempt", "For"], rows, 2),
    ...problems.slice(0, MOST_PROBLEMS_SHOWN).map((problem) => problemText(problem, state)),
    unshown > 0 &&
      `And ${counted(unshown, "more cause")}: ${nextCommand(state, "status", "--jobs")}`,
    lastWord(status, rerun),
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function jobsText({ jobs }: BatchStatus): string {
  const rows = jobs.map(({ number, job, state, attempts, outcome, reason }) => [
    String(number),
    shorten(job),
    state,
    String(attempts),
    outcome ?? "",
    reason ?? "",
  ]);
  return table(["#", "Job", "State", "Attempts", "Last outcome", "Why"], rows, 6);
}

export function otherBatchesText({ otherBatches }: BatchStatus): string {
  if (otherBatches.length === 0) return "";
  const names = otherBatches.slice(0, 10).map((path) => plain(typedPath(path)));
  return `\n\nOther batches here, for --batch: ${names.join(", ")}${otherBatches.length > 10 ? ", …" : ""}`;
}

import type { Detached } from "../commands/run/slurm-detach.ts";
import type { PlannedJobs, SlurmPlan } from "../commands/run/slurm-plan.ts";
import { formatDuration, formatSize } from "../core/units.ts";
import { plain, shellWord } from "./terminal.ts";

const MOST_SHOWN = 50;

const jobs = (count: number): string => `${count} job${count === 1 ? "" : "s"}`;

function plannedText(planned: PlannedJobs): string {
  const { name, jobCount, after, maxMemoryBytes, maxLimitSeconds, mostInArray, mostQueued } =
    planned;
  const caps = [
    maxMemoryBytes && formatSize(maxMemoryBytes),
    maxLimitSeconds && formatDuration(maxLimitSeconds),
  ].filter(Boolean);
  const lines = [
    `${name}: ${jobs(jobCount)}${after.length > 0 ? `, after ${after.join(", ")}` : ""}`,
    `  sbatch ${planned.sbatch.map(shellWord).join(" ")}`,
    caps.length > 0 && `  A job that needs more may grow to ${caps.join(" and ")}.`,
    jobCount > mostInArray && `  The site takes ${jobs(mostInArray)} in one array.`,
    mostQueued !== undefined &&
      `  The site lets you queue ${jobs(mostQueued)}; a tenth is left for your other work.`,
  ];
  return lines.flatMap((line) => (line ? plain(line) : [])).join("\n");
}

export function planText({ completedCount, submissions }: SlurmPlan): string {
  const total = submissions.reduce((sum, { jobCount }) => sum + jobCount, 0);
  const hidden = submissions.length - MOST_SHOWN;
  const completed = completedCount > 0 ? ` ${jobs(completedCount)} completed earlier.` : "";
  const order = total > 1 ? ", a few first and the rest in larger chunks" : "";
  return [
    ...submissions.slice(0, MOST_SHOWN).map(plannedText),
    ...(hidden > 0 ? [`And ${hidden} more, which --json lists.`] : []),
    `Nothing was submitted. A run would submit ${jobs(total)}${order}.${completed}`,
  ].join("\n\n");
}

export function detachedText({ jobId, isNew, log }: Detached): string {
  return [
    isNew
      ? `The controller is Slurm job ${jobId}. It completes when every job has.`
      : `This batch already has a controller, Slurm job ${jobId}. It runs the batch as it was then.`,
    `Follow it with \`forestall status\`. Its own log is ${plain(log)}.`,
  ].join("\n");
}

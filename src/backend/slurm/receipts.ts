// What follows once it is known whether Slurm has a submission, from sbatch or from the queue.
import { type Chunk, type Context, now, reportEnd, reportNote, type Task } from "./tasks.ts";

/** Slurm has this submission, under this id. */
export function acknowledge(context: Context, { submission, tasks }: Chunk, jobId: string): void {
  const [first] = tasks;
  if (first?.family) context.records.extendLineage(first.family, { arrayId: jobId });
  submission.jobId = jobId;
  context.records.saveSubmission(submission);
  for (const task of tasks) reportNote(context, task, "");
}

/** Slurm does not have these tasks. Should it turn out to after all, they will find no work. */
export async function abandon(
  context: Context,
  chunk: Chunk,
  lost: readonly Task[],
): Promise<void> {
  const { records, tasks } = context;
  const { submission } = chunk;
  await Promise.all(lost.map((task) => records.removeTask(submission, task.index)));
  for (const task of lost) {
    tasks.takeBack(task);
    if (task.isStopping) reportEnd(context, task, { at: now(), outcome: "stopped" });
  }
  if (chunk.tasks.size > 0) return;
  tasks.chunks.delete(submission.name);
  await records.removeSubmission(submission);
}

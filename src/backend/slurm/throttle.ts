import { settingsOf } from "./settings.ts";
import type { Chunk, Task, Tasks } from "./tasks.ts";

// An array's %N holds for one submission only. So each chunk of a script gets a share of N, and
// hands it on as it runs out of tasks. The shares hold with no controller there to watch.

export function throttleOf({ launch }: Task): number {
  return settingsOf(launch.command).script?.array?.throttle ?? 0;
}

export function unfinishedCount({ tasks }: Chunk): number {
  let count = 0;
  for (const task of tasks) if (!task.hasExited && task.end !== "confirmed") count++;
  return count;
}

/** How many more tasks of this one's script could run than its chunks now allow. */
export function spareShare(tasks: Tasks, task: Task): number {
  let spare = throttleOf(task);
  for (const chunk of tasks.chunks.values()) {
    const [first] = chunk.tasks;
    if (first?.family !== task.family) continue;
    spare -= Math.min(chunk.submission.throttle, unfinishedCount(chunk));
  }
  return spare;
}

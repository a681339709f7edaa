import type { Launch } from "../../core/backend.ts";
import { sbatchOptions } from "./sbatch-call.ts";
import { groupBy, isQueued, now, type Task, type Tasks } from "./tasks.ts";

/** Fewer jobs of one name than this share an array with others, under a name that suits all. */
const LEAST_NAMED_ARRAY = 8;
/** While the queue holds plenty of their like, a few attempts wait this long for company. */
const GATHER_SECONDS = 30;

const likenesses = new WeakMap<Launch, string>();

/** Equal for attempts that can share an array. */
function likenessOf({ launch, family }: Task): string {
  const likeness =
    likenesses.get(launch) ??
    JSON.stringify([family, launch.command.folder, sbatchOptions(launch)]);
  likenesses.set(launch, likeness);
  return likeness;
}

/** Gives the nodes that a task is to keep off. A copy is of no use where its twin runs. */
export function shunnedNodesAmong({ open }: Tasks): (task: Task) => string[] {
  const running = [...open].filter((task) => task.start && task.row);
  const twins = groupBy(running, (task) => task.launch.key);
  return ({ launch }) => [
    ...launch.shunnedNodes,
    ...(twins.get(launch.key) ?? []).map((twin) => twin.start?.nodes ?? ""),
  ];
}

/** Sorts the unsent attempts into arrays, and gives those that are worth a call by now. */
export function gatherArrays(tasks: Tasks): Task[][] {
  const { unsent, open } = tasks;
  if (unsent.size === 0) return [];
  const shunnedBy = shunnedNodesAmong(tasks);
  const byName = groupBy(unsent, (task) => task.launch.name);
  const queued = groupBy([...open].filter(isQueued), likenessOf);
  const groups = groupBy(unsent, (task) => {
    const { name } = task.launch;
    const isNamed = (byName.get(name)?.length ?? 0) >= LEAST_NAMED_ARRAY;
    return `${likenessOf(task)} ${shunnedBy(task)} ${isNamed ? name : ""}`;
  });
  return [...groups.values()].filter(
    (group) =>
      group.length * 2 >= (queued.get(likenessOf(group[0]))?.length ?? 0) ||
      now() - group[0].orderedAt >= GATHER_SECONDS,
  );
}

import type { Launch } from "../../core/backend.ts";
import { textOf } from "./options.ts";
import { expandNodes } from "./sacct/node-list.ts";
import { settingsOf } from "./settings.ts";
import type { Task } from "./tasks.ts";

const ownExclusion = ({ command }: Launch): string =>
  textOf(settingsOf(command).options, "exclude") ?? "";

/**
 * The nodes to keep a task off: the avoided and the shunned, or only the avoided, or none, so long
 * as enough are left that could hold it.
 */
export function nodesToExclude(
  { launch, rules }: Task,
  avoided: readonly string[],
  shunned: readonly string[],
): string[] {
  if (avoided.length + shunned.length === 0) return [];
  const { options } = settingsOf(launch.command);
  const own = ownExclusion(launch);
  // A list in a file cannot be added to.
  if (options.nodelist || options.nodefile || own.includes("/")) return [];

  const count = launch.nodeCount || 1;
  const barred = new Set(expandNodes(own));
  const fitting = rules.nodes
    .filter(
      (node) => node.memoryBytes * count >= launch.memoryBytes && node.gpus * count >= launch.gpus,
    )
    .map((node) => node.name)
    .filter((name) => !barred.has(name));
  const choices = [[...avoided, ...shunned], avoided].map((names) =>
    fitting.filter((name) => names.includes(name)),
  );
  return choices.find((names) => fitting.length - names.length >= count) ?? [];
}

/** The whole list as Slurm takes it, with the user's own. */
export function exclusionText(launch: Launch, nodes: readonly string[]): string {
  return [ownExclusion(launch), ...nodes].filter(Boolean).join(",");
}

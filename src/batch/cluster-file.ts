import { z } from "zod";
import { InputError } from "../core/errors.ts";
import type { NodeSpec } from "../core/nodes.ts";
import { duration, type Field, field, listOf, size, wholeNumber } from "./fields.ts";
import { readText } from "./text.ts";
import { readYamlFile } from "./yaml-file.ts";

const MOST_NODES = 200_000;

/** One name. Slurm's `a,b` and `n[1-4]` would otherwise pass for one. */
function singleName(fix: string): Field<string> {
  return field((text) => {
    const name = text.trim();
    if (/^[^,[\]\p{Cc}]+$/u.test(name)) return name;
    throw new InputError(`${JSON.stringify(text)} is not one name. ${fix}`);
  });
}

const GROUP = z.strictObject({
  name: singleName("Write a word such as cpu, and for several nodes add a count."),
  count: wholeNumber(1, MOST_NODES).optional(),
  cpus: wholeNumber(1, 100_000_000),
  memory: size.optional(),
  gpus: wholeNumber(0, 1_000_000).optional(),
  partitions: listOf(singleName("List them as [batch, gpu].")).optional(),
  maxTime: duration.optional(),
});
const CLUSTER = z.strictObject({
  nodes: z.array(GROUP).min(1, { error: "is empty. List at least one node." }),
});

function namesOf({ name, count }: z.output<typeof GROUP>): string[] {
  return count === undefined ? [name] : Array.from({ length: count }, (_, at) => name + (at + 1));
}

/** The nodes of a `--cluster` file. Memory that is not given is not counted. */
export async function readClusterFile(path: string): Promise<NodeSpec[]> {
  const file = readYamlFile(path, await readText(path));
  const nodes = new Map<string, NodeSpec>();
  for (const [index, group] of file.check(CLUSTER, file.value ?? {}, []).nodes.entries()) {
    const { cpus, memory = Infinity, gpus = 0, partitions, maxTime } = group;
    const refuse = (why: string): InputError =>
      new InputError(`${file.placeOf(["nodes", index])}: ${why}`);
    for (const name of namesOf(group)) {
      if (nodes.has(name)) throw refuse(`there is already a node "${name}". Rename one.`);
      if (nodes.size === MOST_NODES) {
        throw refuse(`there are more than ${MOST_NODES} nodes. Describe them as one pool.`);
      }
      const node = { name, cpus, memoryBytes: memory, gpus, partitions, maxLimitSeconds: maxTime };
      nodes.set(name, node);
    }
  }
  return [...nodes.values()];
}
